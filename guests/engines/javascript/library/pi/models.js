// Models in pi's form, and asking one.

import { load } from "sideroom:engine";
import { refusal } from "../engine/unsupported.js";
import { need } from "../node/internal/grants.js";
import { Failure } from "../sdk/failure.js";
import * as controls from "../sdk/generated/controls.js";
import * as facts from "../sdk/generated/facts.js";
import * as host from "../sdk/model.js";
import { extension } from "./extension.js";
import { assistantMessage, textOf } from "./messages.js";
import { session } from "./session.js";

/**
 * A plugin cannot list the user's models, so any name gives one. A wrong one fails when it is used.
 * @param {string} name As `provider/id`.
 * @returns {any}
 */
export function toPiModel(name) {
  const [provider = name, ...rest] = name.split("/");
  const id = rest.join("/") || name;
  const { models = [], api = "sideroom", baseUrl = "" } = extension.providers.get(provider) ?? {};
  return {
    id,
    name: id,
    provider,
    api,
    baseUrl,
    reasoning: true,
    input: ["text", "image"],
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 },
    contextWindow: 0,
    maxTokens: 0,
    ...models.find((/** @type {any} */ model) => model.id === id),
  };
}

/** @param {{ provider: string, id: string }} model */
export function nameOf({ provider, id }) {
  // The scripted model has no provider.
  return provider === "offline" ? provider : `${provider}/${id}`;
}

export function currentModel() {
  const model = toPiModel(session().model);
  return { ...model, contextWindow: facts.usage().contextWindow ?? model.contextWindow };
}

/** @param {{ provider: string, id: string }} model */
export async function setModel(model) {
  const own = session();
  try {
    own.setModel(nameOf(model));
    return true;
  } catch (error) {
    if (error instanceof Failure && error.status < 500) return false;
    throw error;
  }
}

export function thinkingLevel() {
  need("sessions");
  return facts.effort() ?? "off";
}

/** @param {string | undefined} level */
export function toEffort(level) {
  return level === "off" ? undefined : level;
}

/** @param {string} level */
export function setThinkingLevel(level) {
  need("sessions");
  controls.setEffort(toEffort(level));
}

/**
 * Asks for text. As in pi, the provider's failure is a message whose `stopReason` is `error`.
 * @param {any} model
 * @param {{ systemPrompt?: string, messages: any[], tools?: unknown[] }} context
 * @param {unknown} [_options] The host has the keys, and sets the limits.
 */
export async function complete(model, { systemPrompt, messages, tools }, _options) {
  if (tools?.length) throw refusal("Asking a model with tools");
  const isSystem = (/** @type {any} */ message) => message.role === "system";
  const system = [systemPrompt, ...messages.filter(isSystem).map((it) => textOf(it.content))];
  const spoken = messages.filter((message) => !isSystem(message));
  const label = (/** @type {any} */ message) => (spoken.length > 1 ? `[${message.role}]\n` : "");
  const prompt = spoken.map((message) => label(message) + textOf(message.content)).join("\n\n");
  need("model");
  try {
    const options = { system: system.filter(Boolean).join("\n\n"), model: model && nameOf(model) };
    return assistantMessage([{ type: "text", text: host.complete(prompt, options) }], model);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { ...assistantMessage([], model), stopReason: "error", errorMessage: error.message };
  }
}

/** @type {(...parameters: Parameters<typeof complete>) => unknown} */
function stream(model, context, options) {
  return load("/library/pi/reply-stream.js").streamOf(complete(model, context, options));
}

function knownModels() {
  const provided = [...extension.providers].flatMap(([provider, { models = [] }]) =>
    models.map((/** @type {any} */ { id }) => toPiModel(`${provider}/${id}`)),
  );
  const current = currentModel();
  return [current, ...provided.filter((model) => nameOf(model) !== nameOf(current))];
}

/** Extensions check for a key before they ask a model. The real one stays with the host. */
const PLACEHOLDER_KEY = "held-by-sideroom";

export const modelRegistry = {
  complete,
  stream,
  streamSimple: stream,
  getAll: knownModels,
  getAvailable: knownModels,
  find: (/** @type {string} */ provider, /** @type {string} */ id) =>
    toPiModel(`${provider}/${id}`),
  findOfType: (
    /** @type {string} */ type,
    /** @type {string} */ provider,
    /** @type {string} */ id,
  ) => (type === "chat" ? toPiModel(`${provider}/${id}`) : undefined),
  getModelsOfType: (/** @type {string} */ type) => (type === "chat" ? knownModels() : []),
  getProviderDisplayName: (/** @type {string} */ provider) => provider,
  getError: () => undefined,
  refresh: async () => undefined,
  hasConfiguredAuth: () => true,
  isUsingOAuth: () => false,
  getApiKey: async () => PLACEHOLDER_KEY,
  getApiKeyAndHeaders: async () => ({ ok: true, apiKey: PLACEHOLDER_KEY, headers: {} }),
  getApiKeyForProvider: async () => undefined,
  classify: () => Promise.reject(refusal("modelRegistry.classify")),
  generateImages: () => Promise.reject(refusal("modelRegistry.generateImages")),
};
