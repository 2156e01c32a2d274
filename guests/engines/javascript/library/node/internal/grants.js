// Asks the user for a grant at its first use, if the manifest has `asks-at-first-use`.

import { request } from "sideroom:plugin/grants@0.1.1";
import { Denied, Failure, refusable } from "../../sdk/failure.js";
import { callIfAny } from "./places.js";

/** Outside a turn, a refusal holds this long, which spares the user a loop of questions. */
const REFUSAL_MS = 2000;

/** @type {Map<string, { turn: string, until: number, message: string }>} */
const refusals = new Map();
let asks = true;

/**
 * Call it before each use. It throws `Denied` if the user refuses. For a plugin that does not ask,
 * it does nothing: the use itself is then denied, in words that name what to declare.
 * @param {string} name A permission, `read:GLOB`, `write:GLOB` or `exec:PROGRAM`.
 */
export function need(name) {
  const call = asks && callIfAny();
  if (!call) return;
  const turn = `${call.sessionId} ${call.runId}`;
  const refusal = refusals.get(name);
  if (refusal?.turn === turn && Date.now() < refusal.until) throw new Denied(refusal.message);
  try {
    refusable(() => request(name));
  } catch (error) {
    if (error instanceof Failure && error.message.includes("asks-at-first-use")) {
      asks = false;
      return;
    }
    if (error instanceof Denied) {
      const until = call.runId ? Number.POSITIVE_INFINITY : Date.now() + REFUSAL_MS;
      refusals.set(name, { turn, until, message: error.message });
    }
    throw error;
  }
}
