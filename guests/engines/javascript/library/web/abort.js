// AbortController and AbortSignal.

import { addTimer } from "../engine/loop.js";
import { Event, EventTarget } from "./events.js";

/** @type {(signal: AbortSignal, reason?: unknown) => AbortSignal} */
let abort;

export class AbortSignal extends EventTarget {
  /** @type {unknown} */
  #reason;
  /** @type {((event: Event) => void) | null} */
  onabort = null;

  static {
    abort = (signal, reason = new DOMException("This operation was aborted", "AbortError")) => {
      if (signal.aborted) return signal;
      signal.#reason = reason;
      signal.addEventListener("abort", signal.onabort);
      signal.dispatchEvent(new Event("abort"));
      return signal;
    };
  }

  /** @param {unknown} [reason] */
  static abort(reason) {
    return abort(new AbortSignal(), reason);
  }

  /** @param {number} ms */
  static timeout(ms) {
    const signal = new AbortSignal();
    const reason = new DOMException("The operation was aborted due to timeout", "TimeoutError");
    addTimer(() => abort(signal, reason), ms, false);
    return signal;
  }

  /** @param {Iterable<AbortSignal>} signals */
  static any(signals) {
    const signal = new AbortSignal();
    for (const source of signals) {
      if (source.aborted) return abort(signal, source.reason);
      source.addEventListener("abort", () => abort(signal, source.reason), { signal });
    }
    return signal;
  }

  get aborted() {
    return this.#reason !== undefined;
  }

  get reason() {
    return this.#reason;
  }

  throwIfAborted() {
    if (this.aborted) throw this.#reason;
  }
}

export class AbortController {
  signal = new AbortSignal();

  /** @param {unknown} [reason] */
  abort(reason) {
    abort(this.signal, reason);
  }
}
