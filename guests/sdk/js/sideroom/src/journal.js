// Shows and takes back what the session's turns have changed. Needs the permission `journal`.
// A `path` narrows a call to that file or folder.

import * as host from "sideroom:plugin/journal@0.1.1";
import { refusable } from "./failure.js";

/**
 * Ask the user before you set any. Without it, a plan that needs it throws `Conflict`.
 * @typedef {{ includeUncertain?: boolean, skipObstacles?: boolean, overwriteEdits?: boolean }} Consent
 */

/** The run ids of the turns that have tried to change something, newest first. */
export function turns() {
  return refusable(host.turns);
}

/**
 * A patch in git's format, of the files that are left to undo.
 * @param {string} turn
 * @param {string} [path]
 */
export function diff(turn, path) {
  return refusable(() => host.diff(turn, path));
}

/**
 * @param {string} turn
 * @param {string} [path]
 */
export function planUndo(turn, path) {
  return plain(refusable(() => host.planUndo(turn, path)));
}

/**
 * @param {string} turn
 * @param {Consent & { path?: string }} [options]
 */
export function undo(turn, { path, ...consent } = {}) {
  return plain(refusable(() => host.undo(turn, path, whole(consent))));
}

/** `undefined` if no undo is left to take back. */
export function planRedo() {
  const plan = refusable(host.planRedo);
  return plan && plain(plan);
}

/** @param {Consent} [consent] */
export function redo(consent = {}) {
  return plain(refusable(() => host.redo(whole(consent))));
}

/** @param {Consent} consent */
function whole({ includeUncertain = false, skipObstacles = false, overwriteEdits = false }) {
  return { includeUncertain, skipObstacles, overwriteEdits };
}

/**
 * A step's `action` is `create`, `change`, `remove`, `move` or `other`.
 * @param {host.Plan} plan
 */
function plain(plan) {
  const steps = plan.steps.map(({ action, ...step }) =>
    action.tag === "move-from"
      ? { ...step, action: "move", movedFrom: action.val }
      : { ...step, action: action.tag, movedFrom: undefined },
  );
  return { ...plan, steps };
}
