// Asks the user for a grant at its first use, if the manifest has `asks-at-first-use`.

import { request } from "sideroom:plugin/grants@0.1.1";
import { Conflict, Denied, Failure, refusable } from "../../sdk/failure.js";
import { callIfAny } from "./places.js";

/** Outside a turn, a refusal holds this long, which spares the user a loop of questions. */
const REFUSAL_MS = 2000;

/** @type {Map<string, { turn: string, until: number, message: string }>} */
const refusals = new Map();
/**
 * For each grant, the last session that has allowed it.
 * @type {Map<string, string | undefined>}
 */
const allowed = new Map();
let asks = true;

/** @param {string} name */
export function wasAllowed(name) {
  return allowed.has(name) && allowed.get(name) === callIfAny()?.sessionId;
}

/**
 * Call it before each use. It throws `Denied` if the user refuses. For a plugin that does not ask,
 * it does nothing: the use itself is then denied, in words that name what to declare.
 * @param {string} name A permission, `read:GLOB`, `write:GLOB` or `exec:PROGRAM`.
 * @returns {boolean} Whether the grant is now known to be held.
 */
export function need(name) {
  const call = asks && callIfAny();
  if (!call) return false;
  const turn = `${call.sessionId} ${call.runId}`;
  const refusal = refusals.get(name);
  if (refusal?.turn === turn && Date.now() < refusal.until) throw new Denied(refusal.message);
  try {
    refusable(() => request(name));
    allowed.set(name, call.sessionId);
    return true;
  } catch (error) {
    if (error instanceof Failure && error.message.includes("asks-at-first-use")) {
      asks = false;
      return false;
    }
    // This call cannot ask, but a later one may.
    if (error instanceof Conflict)
      throw new Denied(`${name} has not been granted: ${error.message}`);
    if (error instanceof Denied) {
      const until = call.runId ? Number.POSITIVE_INFINITY : Date.now() + REFUSAL_MS;
      refusals.set(name, { turn, until, message: error.message });
    }
    throw error;
  }
}
