// Searches the extension's own files. The manifest is fixed at the start, and only the source
// shows what a handler will ask for later.

import { decode } from "sideroom:engine";
import { listFolder, read } from "sideroom:plugin/script@0.1.1";
import { extension } from "./extension.js";

/** @type {string | undefined} */
let whole;

/**
 * @param {string} folder Empty, or with a slash at its end.
 * @returns {string[]}
 */
function codeIn(folder) {
  return listFolder(folder.slice(0, -1)).flatMap((name) => {
    if (name.endsWith("/")) return name === "node_modules/" ? [] : codeIn(folder + name);
    const bytes = /\.[cm]?[jt]sx?$/.test(name) && read(folder + name);
    return bytes ? [decode(bytes)] : [];
  });
}

function source() {
  whole ??= codeIn("").join("\n");
  return whole;
}

/**
 * Where `words` stand as a whole, outside lines of comment.
 * @param {string} words
 */
function* places(words) {
  const text = source();
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) {
    const end = at + words.length;
    const isCut = (/** @type {number} */ gap) => /^\w\w$/.test(text.slice(gap - 1, gap + 1));
    if (isCut(at) || isCut(end)) continue;
    const line = text.lastIndexOf("\n", at) + 1;
    if (!/^\s*(\/\/|\*|\/\*\*)/.test(text.slice(line, Math.min(at, line + 80)))) yield at;
  }
}

/**
 * Whether the source mentions any of these.
 * @param {string[]} names
 */
export function uses(...names) {
  return names.some((name) => !places(name).next().done);
}

/** @param {string} name */
export function countUses(name) {
  return [...places(name)].length;
}

/**
 * Whether the extension listens to any of these events, or may do so later.
 * @param {string[]} events
 */
export function listensTo(...events) {
  const follows = (/** @type {number} */ at) =>
    /\bon\(\s*["'`]$/.test(source().slice(Math.max(0, at - 24), at));
  return events.some((event) => extension.handlers.has(event) || [...places(event)].some(follows));
}

/**
 * The programs that the handlers of an event name in their calls of `exec`.
 * @param {string} event
 */
export function programsRunAt(event) {
  const handlers = [...places(event)].map((at) => {
    return source()
      .slice(at)
      .split(/\bpi\.(?:on|register\w+)\(/, 1)[0];
  });
  const calls = handlers.join("\n").matchAll(/\.exec\(\s*["']([\w.-]+)["']/g);
  return [...new Set([...calls].map(([, program]) => `${program}`))];
}
