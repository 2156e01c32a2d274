// node:events.

import { abortError, wrongType } from "./internal/errors.js";

/** @typedef {string | symbol} Name */
/** @typedef {(...values: any[]) => unknown} Listener */
/** @typedef {{ listener: Listener, isOnce: boolean }} Entry */

/**
 * Kept outside the emitters, since older packages inherit without running the constructor.
 * @type {WeakMap<object, Map<Name, Entry[]>>}
 */
const tables = new WeakMap();

/** @param {object} emitter */
function tableOf(emitter) {
  /** @type {Map<Name, Entry[]>} */
  const table = tables.get(emitter) ?? new Map();
  tables.set(emitter, table);
  return table;
}

/**
 * @template {Emitter} T
 * @param {T} emitter
 * @param {Name} name
 * @param {Entry} entry
 */
function add(emitter, name, entry, isFirst = false) {
  if (typeof entry.listener !== "function") throw wrongType("listener", "function", entry.listener);
  emitter.emit("newListener", name, entry.listener);
  const others = tableOf(emitter).get(name) ?? [];
  tableOf(emitter).set(name, isFirst ? [entry, ...others] : [...others, entry]);
  return emitter;
}

/** @type {(emitter: Emitter, name: Name, entry: Entry) => void} */
function remove(emitter, name, entry) {
  const others = (tableOf(emitter).get(name) ?? []).filter((it) => it !== entry);
  if (others.length > 0) tableOf(emitter).set(name, others);
  else tableOf(emitter).delete(name);
  emitter.emit("removeListener", name, entry.listener);
}

/** What the library's own classes extend. */
export class Emitter {
  /** @type {(name: Name, listener: Listener) => this} */
  on(name, listener) {
    return add(this, name, { listener, isOnce: false });
  }

  /** @type {(name: Name, listener: Listener) => this} */
  addListener(name, listener) {
    return add(this, name, { listener, isOnce: false });
  }

  /** @type {(name: Name, listener: Listener) => this} */
  once(name, listener) {
    return add(this, name, { listener, isOnce: true });
  }

  /** @type {(name: Name, listener: Listener) => this} */
  prependListener(name, listener) {
    return add(this, name, { listener, isOnce: false }, true);
  }

  /** @type {(name: Name, listener: Listener) => this} */
  prependOnceListener(name, listener) {
    return add(this, name, { listener, isOnce: true }, true);
  }

  /** @type {(name: Name, listener: Listener) => this} */
  removeListener(name, listener) {
    const entry = tableOf(this)
      .get(name)
      ?.findLast((it) => it.listener === listener);
    if (entry) remove(this, name, entry);
    return this;
  }

  /** @type {(name: Name, listener: Listener) => this} */
  off(name, listener) {
    return this.removeListener(name, listener);
  }

  /** @param {Name} [name] */
  removeAllListeners(name) {
    if (name === undefined) tableOf(this).clear();
    else tableOf(this).delete(name);
    return this;
  }

  /** @type {(name: Name, ...values: unknown[]) => boolean} */
  emit(name, ...values) {
    const entries = tableOf(this).get(name);
    if (!entries && name === "error") {
      throw values[0] instanceof Error ? values[0] : new Error(`Unhandled error. (${values[0]})`);
    }
    for (const entry of entries ?? []) {
      if (entry.isOnce) remove(this, name, entry);
      entry.listener.apply(this, values);
    }
    return entries !== undefined;
  }

  /** @param {Name} name */
  listeners(name) {
    return (tableOf(this).get(name) ?? []).map((it) => it.listener);
  }

  /** @param {Name} name */
  listenerCount(name) {
    return this.listeners(name).length;
  }

  eventNames() {
    return [...tableOf(this).keys()];
  }

  // The limit only sets off a warning in Node, and there is none here.
  setMaxListeners() {
    return this;
  }

  getMaxListeners() {
    return Number.POSITIVE_INFINITY;
  }
}

/** Can also be called without `new`, as by `EventEmitter.call(this)`. */
export const EventEmitter = new Proxy(Emitter, { apply() {} });

/**
 * @param {any} source An EventEmitter or an EventTarget.
 * @param {Name} name
 * @param {Listener} onEvent
 * @param {Listener} onError
 * @param {AbortSignal} [signal]
 * @returns {() => void} Ends the listening.
 */
function listen(source, name, onEvent, onError, signal) {
  if (signal?.aborted) throw abortError(signal.reason);
  const onAbort = () => onError(abortError(signal?.reason));
  signal?.addEventListener("abort", onAbort);
  if (!source.on) source.addEventListener(name, onEvent);
  else source.on(name, onEvent);
  if (name !== "error") source.on?.("error", onError);
  return () => {
    signal?.removeEventListener("abort", onAbort);
    if (!source.on) source.removeEventListener(name, onEvent);
    else source.removeListener(name, onEvent).removeListener("error", onError);
  };
}

/** @type {(source: unknown, name: Name, options?: { signal?: AbortSignal }) => Promise<any[]>} */
export async function once(source, name, { signal } = {}) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const stop = listen(source, name, (...values) => resolve(values), reject, signal);
  return /** @type {Promise<any[]>} */ (promise.finally(stop));
}

/**
 * Listens from now on, not from the first step of the iterator.
 * @param {any} source
 * @param {Name} name
 * @param {{ signal?: AbortSignal, close?: Name[] }} [options]
 */
export function on(source, name, { signal, close = [] } = {}) {
  /** @type {({ values: any[] } | { error: unknown } | { isEnd: true })[]} */
  const queue = [];
  let arrival = Promise.withResolvers();
  const push = (/** @type {(typeof queue)[number]} */ item) => arrival.resolve(queue.push(item));
  const stop = listen(
    source,
    name,
    (...values) => push({ values }),
    (error) => push({ error }),
    signal,
  );
  for (const last of close) source.once(last, () => push({ isEnd: true }));
  return (async function* () {
    try {
      for (;;) {
        await arrival.promise;
        arrival = Promise.withResolvers();
        for (const item of queue.splice(0)) {
          if ("error" in item) throw item.error;
          if ("isEnd" in item) return;
          yield item.values;
        }
      }
    } finally {
      stop();
    }
  })();
}

export function setMaxListeners() {}

export default Object.assign(EventEmitter, { EventEmitter, on, once, setMaxListeners });
