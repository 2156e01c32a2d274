// Event and EventTarget, with no tree to bubble through.

import { report } from "../sdk/boundary.js";

/** @type {WeakSet<Event>} */
const stopped = new WeakSet();

export class Event {
  /** @type {EventTarget | null} */
  target = null;
  /** @type {EventTarget | null} */
  currentTarget = null;
  defaultPrevented = false;
  timeStamp = performance.now();

  /** @param {string} type */
  constructor(type, { bubbles = false, cancelable = false } = {}) {
    this.type = type;
    this.bubbles = bubbles;
    this.cancelable = cancelable;
  }

  preventDefault() {
    this.defaultPrevented = this.cancelable;
  }

  stopPropagation() {}

  stopImmediatePropagation() {
    stopped.add(this);
  }
}

export class CustomEvent extends Event {
  /**
   * @param {string} type
   * @param {{ detail?: unknown, cancelable?: boolean }} [options]
   */
  constructor(type, options = {}) {
    super(type, options);
    this.detail = options.detail ?? null;
  }
}

export class EventTarget {
  /**
   * For each type, its listeners and whether each listens once.
   * @type {Map<string, Map<any, boolean>>}
   */
  #listeners = new Map();

  /** @type {(type: string, listener: any, options?: any) => void} */
  addEventListener(type, listener, options) {
    const listeners = this.#listeners.get(type) ?? new Map();
    if (!listener || listeners.has(listener) || options?.signal?.aborted) return;
    this.#listeners.set(type, listeners.set(listener, Boolean(options?.once)));
    options?.signal?.addEventListener("abort", () => listeners.delete(listener));
  }

  /** @type {(type: string, listener: unknown) => void} */
  removeEventListener(type, listener) {
    this.#listeners.get(type)?.delete(listener);
  }

  /** @param {Event} event */
  dispatchEvent(event) {
    event.target = event.currentTarget = this;
    const listeners = this.#listeners.get(event.type) ?? new Map();
    for (const [listener, isOnce] of [...listeners]) {
      if (stopped.has(event)) break;
      if (!listeners.has(listener)) continue;
      if (isOnce) listeners.delete(listener);
      try {
        if (typeof listener === "function") listener.call(this, event);
        else listener.handleEvent(event);
      } catch (error) {
        report(error);
      }
    }
    stopped.delete(event);
    return !event.defaultPrevented;
  }
}
