// node:async_hooks. QuickJS cannot follow an `await`, so a store lasts until its function's promise
// has settled, and is seen by whatever runs meanwhile.

import { refusal } from "../engine/unsupported.js";

export class AsyncLocalStorage {
  /** @type {{ store: unknown } | undefined} */
  #running;
  /** @type {Set<{ store: unknown }>} */
  #waiting = new Set();

  /** @type {(store: unknown, act: (...values: unknown[]) => unknown, ...values: unknown[]) => unknown} */
  run(store, act, ...values) {
    const [outer, own] = [this.#running, { store }];
    this.#running = own;
    try {
      const result = act(...values);
      if (!(result instanceof Promise)) return result;
      this.#waiting.add(own);
      return result.finally(() => this.#waiting.delete(own));
    } finally {
      this.#running = outer;
    }
  }

  getStore() {
    if (this.#running) return this.#running.store;
    const stores = [...new Set([...this.#waiting].map((it) => it.store))];
    // Better to fail than to give another's store.
    if (stores.length > 1) throw refusal("AsyncLocalStorage with two stores that overlap");
    return stores[0];
  }
}

export default { AsyncLocalStorage };
