// What the engine calls: the script's start, its description, and every hook.

import "../web/globals.js";
import { load } from "sideroom:engine";
import { describe as describeError, places, report } from "../sdk/boundary.js";
import * as manifest from "../sdk/manifest.js";
import { forgetTimers } from "./loop.js";
import { warnings } from "./unsupported.js";

export * from "../sdk/exports.js";
export { idle } from "./loop.js";
export { report };

/** An extension for pi keeps its instance, and so its timers. */
let outlastsCalls = false;

/** @param {string[]} entries */
export async function start(entries) {
  /** @type {((api: unknown) => unknown)[]} */
  const factories = [];
  for (const entry of entries) {
    const script = await import(entry);
    if (typeof script.default === "function") factories.push(script.default);
  }
  if (factories.length === 0) return;
  outlastsCalls = true;
  /** @param {unknown} api */
  const all = async (api) => {
    for (const factory of factories) await factory(api);
  };
  await load("/library/pi/index.js").adopt(all, entries[0]);
}

/** @param {string | undefined} written */
export function describe(written) {
  const keys = manifest.describe(written === undefined ? undefined : JSON.parse(written));
  return { manifest: JSON.stringify(keys), warnings: [...warnings] };
}

/** The next call may be another session's. */
export function endCall() {
  if (!outlastsCalls) forgetTimers();
}

/**
 * Why the script did not start.
 * @param {unknown} error
 */
export function explain(error) {
  return [describeError(error), ...places(error).slice(1)].join("\n  from ");
}
