// The session that the extension acts on, and waiting for its turn to end.

import { need } from "../node/internal/grants.js";
import { currentCall } from "../sdk/calls.js";
import { Conflict } from "../sdk/failure.js";
import * as sessions from "../sdk/sessions.js";
import { releaseInstance } from "./calls.js";

/** @type {string | undefined} */
let replacement;
/** @type {(() => void)[]} */
const waitingForIdle = [];

export function session() {
  need(replacement ? "all-sessions" : "sessions");
  return replacement ? sessions.open(replacement) : sessions.current();
}

/**
 * Has the extension act on a session that it has just made.
 * @param {string} id
 * @param {() => unknown} work
 */
export async function actingOn(id, work) {
  replacement = id;
  try {
    await work();
  } finally {
    replacement = undefined;
  }
}

export function isIdle() {
  return currentCall().runId === undefined;
}

export async function waitForIdle() {
  while (followsTurn()) {
    releaseInstance();
    await new Promise((resolve) => waitingForIdle.push(() => resolve(undefined)));
  }
}

/** Whether a turn runs, whose end the host will then report. */
function followsTurn() {
  try {
    session().followTurn();
    return true;
  } catch (error) {
    if (error instanceof Conflict) return false;
    throw error;
  }
}

export function wakeThoseWaitingForIdle() {
  for (const wake of waitingForIdle.splice(0)) wake();
}
