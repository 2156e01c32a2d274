// A tool call's arguments, as they stream in and once they are whole.

import { Assert, Clone, Convert } from "../typebox/value.js";

/**
 * What can be read of JSON that is cut off.
 * @param {string} [text]
 * @returns {any}
 */
export function parseStreamingJson(text = "") {
  const tokens = text.match(/"(?:[^"\\]|\\.)*"?|[{}[\],:]|[^\s{}[\],:"\\]+/g) ?? [];
  for (; tokens.length > 0; tokens.pop()) {
    const closers = [];
    for (const token of tokens) {
      if (token === "{" || token === "[") closers.unshift(token === "{" ? "}" : "]");
      else if (token === "}" || token === "]") closers.shift();
    }
    for (const quote of ["", '"']) {
      try {
        return JSON.parse(tokens.join("") + quote + closers.join(""));
      } catch {
        // The last token is incomplete: close it, or else drop it.
      }
    }
  }
  return {};
}

export class ToolCallArgumentsStream {
  text = "";

  /** @param {string} delta */
  append(delta) {
    this.text += delta;
    return parseStreamingJson(this.text);
  }

  /** @param {string} text */
  replace(text) {
    const delta = text.startsWith(this.text) ? text.slice(this.text.length) : undefined;
    this.text = text;
    return { delta, arguments: parseStreamingJson(text) };
  }

  finish() {
    try {
      return { arguments: JSON.parse(this.text.trim() || "{}") };
    } catch (error) {
      return { arguments: parseStreamingJson(this.text), argumentsError: `${error}` };
    }
  }
}

/**
 * @param {{ parameters: Record<string, unknown> }} tool
 * @param {{ arguments: unknown }} call
 */
export function validateToolArguments(tool, call) {
  const converted = Convert(tool.parameters, Clone(call.arguments));
  Assert(tool.parameters, converted);
  return converted;
}
