// node:timers/promises.

import { addTimer, removeTimer } from "../../engine/loop.js";
import { abortError } from "../internal/errors.js";

/** @typedef {{ signal?: AbortSignal }} Options */

/** @type {(ms?: number, value?: unknown, options?: Options) => Promise<unknown>} */
export function setTimeout(ms = 0, value, { signal } = {}) {
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw abortError(signal.reason);
    const id = addTimer(finish, ms, false);
    function finish() {
      removeTimer(id);
      signal?.removeEventListener("abort", finish);
      if (signal?.aborted) reject(abortError(signal.reason));
      else resolve(value);
    }
    signal?.addEventListener("abort", finish);
  });
}

/** @type {(value?: unknown, options?: Options) => Promise<unknown>} */
export function setImmediate(value, options) {
  return setTimeout(0, value, options);
}

/** @type {(ms?: number, value?: unknown, options?: Options) => AsyncGenerator} */
export async function* setInterval(ms, value, options) {
  for (;;) yield await setTimeout(ms, value, options);
}

export default { setImmediate, setInterval, setTimeout };
