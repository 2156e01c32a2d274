// Keeps the start cheap: a package's index names everything, and loads only what is used.

import { load } from "sideroom:engine";

/**
 * Gives stand-ins for the functions and classes of a module, which is loaded when one is used.
 * @param {string} path Below this folder.
 * @returns {any}
 */
export function lazily(path) {
  /** @param {string | symbol} name */
  function standIn(name) {
    const real = () => load(`/library/pi/packages/${path}`)[name];
    // A bound function can be constructed, and has no `prototype` that a proxy must report.
    return new Proxy(Object.bind(null), {
      apply: (_, self, values) => Reflect.apply(real(), self, values),
      construct: (_, values, subclass) => Reflect.construct(real(), values, subclass),
      get: (_, key) => real()[key],
    });
  }
  return new Proxy({}, { get: (_, name) => standIn(name) });
}
