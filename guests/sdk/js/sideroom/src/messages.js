// What a transcript is made of.

/** @import * as host from "sideroom:plugin/sessions@0.1.1" */

import { fromJson } from "./json.js";

/**
 * `other` is a kind of part that is newer than this SDK.
 * @typedef {{ type: "text", text: string }
 *   | { type: "thinking", text: string }
 *   | { type: "image" } & host.Image
 *   | { type: "file" } & host.File
 *   | { type: "tool-call" } & host.ToolCall
 *   | { type: "tool-result" } & host.ToolResult
 *   | { type: "other", data: unknown }} Part
 */

/**
 * @typedef {object} Message
 * @property {string} id
 * @property {host.Role["tag"]} role
 * @property {Part[]} parts
 * @property {string} text Its prose and tool results, without thinking or calls.
 * @property {boolean} inherited It comes from the parent, before the fork's cut.
 */

/**
 * @param {host.Message} message
 * @returns {Message}
 */
export function liftMessage(message) {
  const parts = message.parts.map(liftPart);
  const spoken = parts.filter((part) => part.type === "text" || part.type === "tool-result");
  const text = spoken.map((part) => part.text).join("");
  return { ...message, role: message.role.tag, parts, text };
}

/**
 * @param {host.Part} part
 * @returns {Part}
 */
function liftPart({ tag: type, val }) {
  if (type === "text" || type === "thinking") return { type, text: val };
  if (type === "other") return { type, data: fromJson(val) };
  return /** @type {Part} */ ({ type, ...val });
}
