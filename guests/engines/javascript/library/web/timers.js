// Timers that return objects, as Node's do.

import { addTimer, removeTimer } from "../engine/loop.js";

/** @typedef {(...values: any[]) => unknown} Callback */

/** Node takes a longer wait for a mistake, and waits a millisecond. */
const LONGEST_MS = 2 ** 31 - 1;

class Timeout {
  #start;
  #id;
  #isCleared = false;
  #hasRef = true;

  /** @param {() => number} start */
  constructor(start) {
    this.#start = start;
    this.#id = start();
  }

  // No timer keeps an instance alive, so a reference is only recorded.
  ref() {
    this.#hasRef = true;
    return this;
  }

  unref() {
    this.#hasRef = false;
    return this;
  }

  hasRef() {
    return this.#hasRef;
  }

  refresh() {
    removeTimer(this.#id);
    if (!this.#isCleared) this.#id = this.#start();
    return this;
  }

  close() {
    this.#isCleared = true;
    removeTimer(this.#id);
    return this;
  }

  [Symbol.toPrimitive]() {
    return this.#id;
  }
}

/**
 * @param {Callback} callback
 * @param {number} ms
 * @param {unknown[]} values
 * @param {boolean} repeats
 */
function schedule(callback, ms, values, repeats) {
  if (typeof callback !== "function") throw new TypeError("a timer needs a function to call");
  const wait = ms > LONGEST_MS ? 1 : ms;
  return new Timeout(() => addTimer(() => callback(...values), wait, repeats));
}

/** @type {(callback: Callback, ms?: number, ...values: unknown[]) => Timeout} */
export const setTimeout = (callback, ms = 0, ...values) => schedule(callback, ms, values, false);

/** @type {typeof setTimeout} */
export const setInterval = (callback, ms = 0, ...values) => schedule(callback, ms, values, true);

/** @type {(callback: Callback, ...values: unknown[]) => Timeout} */
export const setImmediate = (callback, ...values) => schedule(callback, 0, values, false);

/** @param {Timeout | number | undefined | null} timer */
export function clearTimeout(timer) {
  if (timer instanceof Timeout) timer.close();
  else removeTimer(Number(timer));
}

export { clearTimeout as clearImmediate, clearTimeout as clearInterval };
