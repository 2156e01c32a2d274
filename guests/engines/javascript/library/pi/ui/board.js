// What the extension shows in a session. It is kept in storage, since a spare instance draws it
// while the session's own is busy.

/** @import { Slot } from "../../sdk/view.js" */

import { currentCall } from "../../sdk/calls.js";
import { Scope, Stored } from "../../sdk/storage.js";
import { invalidate } from "../../sdk/ui.js";

/** @typedef {{ slots: Record<string, Slot>, expanded?: boolean, draft?: string }} Board */

/** A call may make only so many announcements, and its questions and notices need them more. */
const MOST_EARLY_REDRAWS = 12;
let earlyRedraws = 0;
let isStale = false;

/** @returns {Stored<Board>} */
function stored() {
  return new Stored(Scope.memory(), `ui/${currentCall().sessionId}`, { slots: {} });
}

export function readBoard() {
  return stored().get();
}

/** @param {(board: Board) => void} change */
export function changeBoard(change) {
  const board = readBoard();
  const before = JSON.stringify(board);
  change(board);
  const after = JSON.stringify(board);
  if (after === before) return;
  if (after === '{"slots":{}}') stored().delete();
  else stored().set(board);
  isStale = ++earlyRedraws > MOST_EARLY_REDRAWS;
  if (!isStale) invalidate();
}

/** @type {(id: string, slot: Slot | undefined) => void} */
export function show(id, slot) {
  changeBoard(({ slots }) => {
    if (slot) slots[id] = slot;
    else delete slots[id];
  });
}

export function finishRedraws() {
  if (isStale) invalidate();
  [earlyRedraws, isStale] = [0, false];
}
