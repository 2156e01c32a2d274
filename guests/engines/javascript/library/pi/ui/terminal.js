// The terminal that a component believes it is drawn on.

import { unsupported } from "../../engine/unsupported.js";
import { show } from "./board.js";
import { plain } from "./styled.js";

/** Clients differ in width, and wrap what is too long for them. */
export const COLUMNS = 80;

/** @param {() => unknown} requestRender */
export function createTui(requestRender) {
  return {
    terminal: { columns: COLUMNS, rows: 40, write: unsupported("tui.terminal.write") },
    requestRender: () => void requestRender(),
    /** For a loader. */
    showProgress(/** @type {string | undefined} */ text) {
      show("progress", text ? { type: "status", text: plain(text), tone: "muted" } : undefined);
    },
    // One component is shown at a time, and it has the focus.
    setFocus() {},
    invalidate() {},
    showOverlay: unsupported("tui.showOverlay"),
    start: unsupported("tui.start"),
    stop: unsupported("tui.stop"),
  };
}
