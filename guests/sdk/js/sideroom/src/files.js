// The files that plugin.toml lists under `[files]`. A path is absolute, starts with `~`, or is
// relative to the calling session's workspace.

import * as host from "sideroom:plugin/files@0.1.1";
import { refusable } from "./failure.js";
import { toBytes, toText } from "./json.js";

/** @param {string} path */
export function read(path) {
  return refusable(() => host.read(path));
}

/** @param {string} path */
export function readText(path) {
  return toText(read(path));
}

/**
 * `undefined` if nothing is there. `bytes` and `modified`, in nanoseconds, are bigints.
 * @param {string} path
 */
export function stat(path) {
  return refusable(() => host.stat(path));
}

/**
 * Sorted by name.
 * @param {string} path
 */
export function listFolder(path) {
  return refusable(() => host.listFolder(path));
}

/**
 * Replaces a file at once, making its folders.
 * @param {string} path
 * @param {string | Uint8Array} content
 */
export function write(path, content) {
  refusable(() => host.write(path, toBytes(content)));
}

/** @param {string} path */
export function remove(path) {
  refusable(() => host.remove(path));
}
