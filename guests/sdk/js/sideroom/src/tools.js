// The session's tools. Calling one needs the permission `call-tools`.

import { callTool } from "sideroom:plugin/tools@0.1.1";
import { refusable } from "./failure.js";
import { toJson } from "./json.js";

/** @typedef {{ name: string, arguments: Record<string, any> }} ToolUse A call, as a hook sees it. */
/** @typedef {{ text: string, isError?: boolean }} Output What the model is shown of a call. */

/**
 * Calls a tool as the model would, under the session's posture.
 * @param {string} name
 * @param {Record<string, unknown>} [input]
 */
export function call(name, input = {}) {
  return refusable(() => callTool(name, toJson(input)));
}
