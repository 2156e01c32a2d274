// Tells the model or the user something. Needs the permission `notices`.

import * as host from "sideroom:plugin/notices@0.1.1";
import { calling } from "./calls.js";
import { refusable } from "./failure.js";

/** @typedef {{ session: string } | { workspace: string }} Audience By default, the calling session. */

/**
 * The model reads it before its next step. It replaces a pending notice of the same `key`.
 * @param {string} text
 * @param {{ key?: string, to?: Audience }} [options]
 */
export function tellModel(text, { key, to } = {}) {
  refusable(() => host.tellModel(audience(to), key, text));
}

/**
 * Shown to whoever is watching, and not stored.
 * @param {string} text
 * @param {{ level?: host.Level, to?: Audience }} [options]
 */
export function tellUser(text, { level = "info", to } = {}) {
  refusable(() => host.tellUser(audience(to), level, text));
}

/**
 * @param {Audience} [to]
 * @returns {host.Audience}
 */
function audience(to = { session: calling("sessionId") }) {
  if ("session" in to) return { tag: "session", val: to.session };
  return { tag: "workspace", val: to.workspace };
}
