// Views are data: `render` returns slots, and `action` answers what the user does in them.

/**
 * A screen of one client. `state` is what the plugin last had it remember there.
 * @typedef {{ name: "session" | "new-session", workspace: string, state: string }} Place
 */

/** @typedef {"normal" | "muted" | "primary" | "warning" | "danger"} Tone */
/** @typedef {{ name: string, target?: string }} Action Names an `action`, and what it applies to. */
/** @typedef {{ name: string, label: string, kind?: "text" | "checkbox" | "folder" }} Field */

/**
 * Finds a passage again.
 * @typedef {{ exact: string, messageId?: string, prefix?: string, suffix?: string,
 *   occurrence?: number, startOffset?: number }} Anchor
 */

/**
 * What a panel holds.
 * @typedef {{ type: "text" | "markdown" | "badge" | "quote" | "button" | "row" | "list" | "form"
 *   | "conversation", [field: string]: unknown }} Node
 */

/**
 * Where on the screen a plugin appears.
 * @typedef {{ type: "panel" | "header-action" | "selection-action" | "text-mark",
 *   [field: string]: unknown }} Slot
 */

/**
 * An action, with what the user gave it in a form, a selection or a composer.
 * @typedef {{ action: Action, values: Record<string, unknown>, selection?: Anchor,
 *   message?: { text: string, steer: boolean } }} Interaction
 */

/**
 * What the client should do. It renders the place again in any case.
 * @typedef {{ state?: string, showPanel?: string, openSession?: string, toast?: string }} Reaction
 */

/** @type {(text: string, tone?: Tone) => Node} */
export const text = (text, tone) => ({ type: "text", text, tone });

/**
 * Drawn like a model's answer: no HTML and no images.
 * @type {(text: string) => Node}
 */
export const markdown = (text) => ({ type: "markdown", text });

/** @type {(text: string, tone?: Tone) => Node} */
export const badge = (text, tone) => ({ type: "badge", text, tone });

/**
 * A passage of the session. Choosing it scrolls there.
 * @type {(anchor: Anchor) => Node}
 */
export const quote = (anchor) => ({ type: "quote", anchor });

/**
 * `confirm` is a question that the user must say yes to first.
 * @type {(label: string, action: Action, options?: { tone?: Tone, confirm?: string }) => Node}
 */
export const button = (label, action, options) => ({ type: "button", label, action, ...options });

/**
 * Its children, side by side.
 * @type {(children: Node[]) => Node}
 */
export const row = (children) => ({ type: "row", children });

/**
 * Its children, one below the other.
 * @type {(children: Node[]) => Node}
 */
export const list = (children) => ({ type: "list", children });

/**
 * `submit` labels its button. The action gets the `values` of the fields.
 * @type {(fields: Field[], submit: string, action: Action) => Node}
 */
export const form = (fields, submit, action) => ({ type: "form", fields, submit, action });

/**
 * A session's messages, live, with a composer whose each `message` goes to `send`.
 * @type {(options: { session?: string, draft: string, placeholder: string, send: Action,
 *   modelPicker?: boolean }) => Node}
 */
export const conversation = (options) => ({ type: "conversation", ...options });

/**
 * A tab beside the conversation.
 * @type {(id: string, title: string, children: Node[]) => Slot}
 */
export const panel = (id, title, children) => ({ type: "panel", id, title, children });

/**
 * A button in the header that shows the panel with this id.
 * @type {(label: string, panel: string, badge?: string) => Slot}
 */
export const headerAction = (label, panel, badge) => ({
  type: "header-action",
  label,
  panel,
  badge,
});

/**
 * Offered for selected text. The action gets the `selection`.
 * @type {(label: string, action: Action) => Slot}
 */
export const selectionAction = (label, action) => ({ type: "selection-action", label, action });

/**
 * Highlights a passage.
 * @type {(anchor: Anchor, label: string, action: Action) => Slot}
 */
export const textMark = (anchor, label, action) => ({ type: "text-mark", anchor, label, action });
