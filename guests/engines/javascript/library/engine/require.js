// CommonJS.

import { isCommonJs, load, resolve } from "sideroom:engine";
import { pick } from "./unsupported.js";

/** @type {Map<string, { exports: any }>} */
const modules = new Map();

/**
 * @param {string} name A module's full name.
 * @returns {any}
 */
export function exportsOf(name) {
  if (!isCommonJs(name)) return load(name);
  const known = modules.get(name);
  if (known) return known.exports;
  const module = { id: name, filename: name, exports: {} };
  modules.set(name, module);
  const folder = name.slice(0, name.lastIndexOf("/"));
  try {
    load(name).default.call(module.exports, module.exports, requireIn(name), module, name, folder);
  } catch (error) {
    modules.delete(name);
    throw error;
  }
  return module.exports;
}

/**
 * The `require` of a module.
 * @param {string} from
 */
export function requireIn(from) {
  /** @param {string} specifier */
  function require(specifier) {
    const name = resolve(from, specifier);
    if (!name.startsWith("/library/")) return exportsOf(name);
    const module = load(name);
    return specifier === "sideroom" ? module : pick(module, specifier, "default");
  }
  require.resolve = (/** @type {string} */ specifier) => resolve(from, specifier);
  require.cache = {};
  return require;
}
