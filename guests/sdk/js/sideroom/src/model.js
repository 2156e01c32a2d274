// Asks a model, with the permission `model`; and the types of a `modelProvider`.

/** @import { Message, Part } from "./messages.js" */

import * as host from "sideroom:plugin/model@0.1.1";
import { refusable } from "./failure.js";

/**
 * One step of a turn.
 * @typedef {object} Request
 * @property {string} model Without its provider.
 * @property {string} system
 * @property {{ name: string, description: string, schema: object }[]} tools
 * @property {Message[]} messages
 * @property {string} [effort]
 */

/**
 * What the model said.
 * @typedef {object} Reply
 * @property {Extract<Part, { type: "text" | "thinking" | "tool-call" | "other" }>[]} parts The `data`
 * `{ type: "signature", signature }` signs the thinking before it.
 * @property {number} [inputTokens]
 * @property {number} [outputTokens]
 * @property {number} [cachedTokens]
 * @property {number} [cacheWrittenTokens]
 * @property {boolean} [isCutOff] None of its calls is run.
 */

/**
 * Returns the text of the calling session's model, or of `provider/name`.
 * @param {string} prompt
 * @param {{ system?: string, model?: string }} [options]
 */
export function complete(prompt, { system = "", model } = {}) {
  return refusable(() => host.complete(system, prompt, model));
}

/**
 * For a `modelProvider`: shows the user more of the reply.
 * @param {string} text
 */
export function streamText(text) {
  host.streamText(text);
}
