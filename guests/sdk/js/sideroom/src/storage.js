// Keys and values that only this plugin sees. A global lasts only as long as its instance.

import * as host from "sideroom:plugin/storage@0.1.1";
import { calling } from "./calls.js";
import { refusable } from "./failure.js";
import { toBytes, toJson, toText } from "./json.js";

/** What keys belong to, and so how long they last. Its values are bytes; see `Stored`. */
export class Scope {
  #resolve;

  /** @param {() => host.Scope} resolve */
  constructor(resolve) {
    this.#resolve = resolve;
  }

  /** This process. It outlasts traps and reloads. */
  static memory() {
    return new Scope(() => ({ tag: "memory" }));
  }

  /** @param {string} [id] By default, the session of whichever call uses the scope. */
  static session(id) {
    return new Scope(() => ({ tag: "session", val: id ?? calling("sessionId") }));
  }

  /** @param {string} [path] By default, the workspace of whichever call uses the scope. */
  static workspace(path) {
    return new Scope(() => ({ tag: "workspace", val: path ?? calling("workspace") }));
  }

  /** The user's whole installation. */
  static everywhere() {
    return new Scope(() => ({ tag: "everywhere" }));
  }

  /** @param {string} key */
  get(key) {
    return refusable(() => host.get(this.#resolve(), key));
  }

  /**
   * @param {string} key
   * @param {Uint8Array | undefined} value `undefined` deletes the key.
   */
  set(key, value) {
    refusable(() => host.set(this.#resolve(), key, value));
  }

  /**
   * Like `set`, but only if the value is now `expected`; says whether it was.
   * @param {string} key
   * @param {Uint8Array | undefined} expected
   * @param {Uint8Array | undefined} value
   */
  compareAndSwap(key, expected, value) {
    return refusable(() => host.compareAndSwap(this.#resolve(), key, expected, value));
  }

  keys(prefix = "") {
    return refusable(() => host.keys(this.#resolve(), prefix));
  }
}

/**
 * One key, kept as JSON.
 * @template T
 */
export class Stored {
  #scope;
  #key;
  #initial;

  /**
   * @param {Scope} scope
   * @param {string} key
   * @param {T} initial What it reads as until it is set.
   */
  constructor(scope, key, initial) {
    this.#scope = scope;
    this.#key = key;
    this.#initial = encode(initial);
  }

  get() {
    return this.#decode(this.#scope.get(this.#key));
  }

  /** @param {T} value */
  set(value) {
    this.#scope.set(this.#key, toBytes(encode(value)));
  }

  delete() {
    this.#scope.set(this.#key, undefined);
  }

  /**
   * Stores and returns what `change` gives. It runs again if another call came between.
   * @param {(value: T) => T} change
   */
  update(change) {
    for (;;) {
      const old = this.#scope.get(this.#key);
      const value = change(this.#decode(old));
      const json = encode(value);
      const isSame = old !== undefined && json === toText(old);
      if (isSame || this.#scope.compareAndSwap(this.#key, old, toBytes(json))) return value;
    }
  }

  /**
   * @param {Uint8Array | undefined} stored
   * @returns {T}
   */
  #decode(stored) {
    return JSON.parse(stored ? toText(stored) : this.#initial);
  }
}

/**
 * Refuses what JSON would lose in silence, as after a forgotten `return`.
 * @param {unknown} value
 */
function encode(value) {
  if (value === undefined || [Promise, Map, Set].some((kind) => value instanceof kind)) {
    throw new TypeError(`${value} cannot be stored; give a value that has a JSON form`);
  }
  return toJson(value);
}
