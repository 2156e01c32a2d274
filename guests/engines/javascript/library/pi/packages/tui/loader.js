// Says that work is going on. It does not spin, since a timer would keep the call busy.

/** @import { Paint } from "./layout.js" */

import { announce } from "./controls.js";
import { getKeybindings } from "./keys.js";
import { Text } from "./layout.js";

export class Loader extends Text {
  #tui;
  #paint;
  #isRunning = true;

  /**
   * @param {any} tui
   * @param {Paint} paintSpinner
   * @param {Paint} paintMessage
   */
  constructor(tui, paintSpinner, paintMessage, message = "Loading...") {
    super("", 1, 0);
    this.#tui = tui;
    this.#paint = (/** @type {string} */ text) => `${paintSpinner("●")} ${paintMessage(text)}`;
    this.setMessage(message);
  }

  /** @param {string} message */
  setMessage(message) {
    this.setText(this.#paint(message));
    // The work often starts, and blocks, before the component is first drawn.
    this.#tui?.showProgress?.(message);
  }

  setIndicator() {}

  start() {
    this.#isRunning = true;
  }

  stop() {
    this.#isRunning = false;
    this.#tui?.showProgress?.(undefined);
  }

  /** @param {number} width */
  render(width) {
    if (this.#isRunning) announce({ kind: "loader" });
    return super.render(width);
  }
}

export class CancellableLoader extends Loader {
  #controller = new AbortController();

  get signal() {
    return this.#controller.signal;
  }

  get aborted() {
    return this.signal.aborted;
  }

  /** @type {(() => void) | undefined} */
  onAbort;

  /** @param {string} data */
  handleInput(data) {
    if (!getKeybindings().matches(data, "tui.select.cancel")) return;
    this.#controller.abort();
    this.onAbort?.();
  }

  dispose() {
    this.stop();
  }
}
