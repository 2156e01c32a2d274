// Looks up folders. Needs the permission `workspaces`.

import * as host from "sideroom:plugin/workspaces@0.1.0";
import { refusable } from "./failure.js";

/**
 * The canonical path of an existing folder.
 * @param {string} path Absolute, or starting with `~`.
 */
export function resolve(path) {
  return refusable(() => host.resolve(path));
}

/**
 * The path that `resolve` would have given for a folder that no longer exists.
 * @param {string} path
 */
export function normalize(path) {
  return refusable(() => host.normalize(path));
}
