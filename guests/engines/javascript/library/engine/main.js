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

/** @param {string} entry */
export async function start(entry) {
  const script = await import(entry);
  if (typeof script.default !== "function") return;
  outlastsCalls = true;
  await load("/library/pi/index.js").adopt(script.default, entry);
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
