// All that the extension has registered in this instance. Its values have pi's types.

/** @typedef {(event: any, context: any) => any} Handler */

export const extension = {
  entry: "",
  /** After this, the manifest is fixed. */
  isAdopted: false,
  /** @type {Map<string, Handler[]>} */
  handlers: new Map(),
  /** @type {Map<string, any>} */
  tools: new Map(),
  /** @type {Map<string, { description?: string, handler: Handler }>} */
  commands: new Map(),
  /** @type {Map<string, { description?: string, run: () => Promise<unknown> }>} */
  shortcuts: new Map(),
  /** @type {Map<string, { description?: string, type: string, default?: boolean | string }>} */
  flags: new Map(),
  /** @type {Map<string, any>} */
  messageRenderers: new Map(),
  /** @type {Map<string, any>} */
  entryRenderers: new Map(),
  /** @type {Map<string, any>} By the provider's name. */
  providers: new Map(),
  /** @type {Map<string, any>} By `provider/id`. */
  virtualModels: new Map(),
};

/**
 * A copy, since a handler may remove itself.
 * @param {string} event
 */
export function handlersOf(event) {
  return [...(extension.handlers.get(event) ?? [])];
}
