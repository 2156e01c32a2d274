// The timers, and what the engine does while a call's promise waits.

import { sleep } from "sideroom:engine";
import { report } from "../sdk/boundary.js";

/** @typedef {{ due: number, everyMs?: number, run: () => unknown }} Timer */

/** @type {Map<number, Timer>} */
const timers = new Map();
let lastId = 0;

/**
 * @param {() => unknown} run
 * @param {number} afterMs
 * @param {boolean} repeats
 */
export function addTimer(run, afterMs, repeats) {
  const wait = Math.max(Number(afterMs) || 0, repeats ? 1 : 0);
  timers.set(++lastId, { due: performance.now() + wait, everyMs: repeats ? wait : undefined, run });
  return lastId;
}

/** @param {number} id */
export function removeTimer(id) {
  timers.delete(id);
}

export function forgetTimers() {
  timers.clear();
}

function earliest() {
  let first;
  for (const entry of timers) if (!first || entry[1].due < first[1].due) first = entry;
  return first;
}

/** `undefined` if there is no timer. */
export function msUntilNextTimer() {
  const first = earliest();
  return first && Math.max(0, first[1].due - performance.now());
}

/** Sleeps until the earliest timer, and runs it. Returns whether there was one. */
export function runNextTimer() {
  const first = earliest();
  if (!first) return false;
  const [id, timer] = first;
  if (timer.due > performance.now()) sleep(timer.due - performance.now());
  if (timer.everyMs === undefined) timers.delete(id);
  else timer.due = performance.now() + timer.everyMs;
  try {
    timer.run();
  } catch (error) {
    report(error);
  }
  return true;
}

let whenIdle = runNextTimer;

/**
 * Replaces what is done when no job is left and the call's promise still waits.
 * @param {() => boolean} step Returns whether it did anything. If not, the call fails.
 */
export function onIdle(step) {
  whenIdle = step;
}

export function idle() {
  return whenIdle();
}
