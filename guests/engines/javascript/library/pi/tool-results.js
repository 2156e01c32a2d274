// A tool's result in pi's form, whose `details` the host does not know.

import { digest, encode } from "sideroom:engine";
import { currentCall } from "../sdk/calls.js";
import { Scope, Stored } from "../sdk/storage.js";

/** @typedef {{ content: any[], details: any, isError: boolean }} Result */

/**
 * @param {import("../sdk/tools.js").Output} output
 * @param {unknown} [details]
 * @returns {Result}
 */
export function toPiResult({ text, isError = false }, details) {
  return { content: [{ type: "text", text }], details, isError };
}

/**
 * A card is drawn without its call's id, so what it gets of the call is the key.
 * @param {string} name
 * @param {Record<string, unknown>} args
 * @param {string} output
 * @returns {Stored<unknown>}
 */
export function cardDetails(name, args, output) {
  const sorted = (/** @type {string} */ _, /** @type {any} */ value) =>
    value?.constructor === Object
      ? Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))
      : value;
  const hash = digest("sha1", encode(JSON.stringify([name, args, output.slice(0, 200)], sorted)));
  const key = [...hash].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  return new Stored(Scope.session(), `details:${key}`, /** @type {unknown} */ (null));
}

/**
 * @param {string} name Sideroom's.
 * @param {{ arguments: any, output: string, isError: boolean, diff: string }} finished
 */
export function piResultOf(name, { arguments: args, output, isError, diff }) {
  const kept = currentCall().sessionId ? cardDetails(name, args, output).get() : null;
  const changes = name === "edit" && diff ? { diff: withoutHeaders(diff), patch: diff } : undefined;
  return toPiResult({ text: output, isError }, kept ?? changes);
}

/** @param {string} diff */
function withoutHeaders(diff) {
  const hunks = diff.slice(Math.max(0, diff.search(/^@@/m)));
  return hunks.replace(/^@@.*\n/gm, "").trimEnd();
}
