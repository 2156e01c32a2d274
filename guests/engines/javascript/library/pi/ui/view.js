// The extension's view of a session: its board and its shortcuts.

/** @import { Slot } from "../../sdk/view.js" */
/** @import { Renderers } from "./index.js" */

import { Invalid } from "../../sdk/failure.js";
import { setText } from "../../sdk/generated/composer.js";
import { need } from "../bridge.js";
import { changeBoard, readBoard } from "./board.js";

/** With Alt, these are the keys that Sideroom leaves to plugins. */
const LETTERS = [..."acegijklmoqrstuwxyz"];

/**
 * Each shortcut keeps its letter if that is free, and otherwise gets the first that is.
 * @param {Renderers["shortcuts"]} shortcuts
 * @returns {Slot[]}
 */
function shortcutSlots(shortcuts) {
  /** @type {Map<string, string>} */
  const owners = new Map();
  const keys = [...shortcuts.keys()];
  for (const key of keys) {
    const letter = `${key.toLowerCase().split("+").at(-1)}`;
    if (LETTERS.includes(letter) && !owners.has(letter)) owners.set(letter, key);
  }
  for (const key of keys.filter((it) => ![...owners.values()].includes(it))) {
    const letter = LETTERS.find((it) => !owners.has(it));
    if (letter) owners.set(letter, key);
  }
  return [...owners].map(([letter, key]) => ({
    type: "shortcut",
    key: `alt+${letter}`,
    label: shortcuts.get(key)?.description ?? key,
    action: { name: "shortcut", target: key },
  }));
}

/** @type {(text: string) => Slot} */
function draftWidget(text) {
  /** @type {(label: string, target: string) => import("../../sdk/view.js").Node} */
  const button = (label, target) => ({ type: "button", label, action: { name: "draft", target } });
  const buttons = [button("Put in the composer", "take"), button("Dismiss", "drop")];
  return {
    type: "widget",
    id: "draft",
    title: "Suggested message",
    children: [
      { type: "row", children: buttons },
      { type: "text", text },
    ],
  };
}

/** @param {Renderers["shortcuts"]} shortcuts */
export function drawView(shortcuts) {
  const { slots, draft } = readBoard();
  const drafts = draft ? [draftWidget(draft)] : [];
  return [...Object.values(slots), ...drafts, ...shortcutSlots(shortcuts)];
}

/** @type {(shortcuts: Renderers["shortcuts"], key?: string) => Promise<void>} */
export async function runShortcut(shortcuts, key = "") {
  const shortcut = shortcuts.get(key);
  if (!shortcut) throw new Invalid(`the extension has no shortcut ${JSON.stringify(key)}`);
  await shortcut.run();
}

/** @param {boolean} isTaken */
export function settleDraft(isTaken) {
  changeBoard((board) => {
    if (isTaken && board.draft) {
      need("composer");
      setText(board.draft);
    }
    board.draft = undefined;
  });
}

/** @param {boolean} isExpanded */
export function setExpanded(isExpanded) {
  changeBoard((board) => {
    board.expanded = isExpanded || undefined;
  });
}
