// The functions that the plugin has registered.

import { NotFound } from "./failure.js";

/** @typedef {(...parameters: any[]) => any} Handler */

/** @type {Record<string, Map<string, Handler>>} */
const handlers = {};

/**
 * @param {string} hook
 * @param {string | string[]} names
 * @param {Handler} handler
 */
export function add(hook, names, handler) {
  if (typeof handler !== "function") throw new TypeError(`${hook}() needs a function`);
  handlers[hook] ??= new Map();
  for (const name of [names].flat()) {
    if (handlers[hook].has(name)) throw new Error(`${spell(hook, name)} is there twice; keep one`);
    handlers[hook].set(name, handler);
  }
}

/**
 * @param {string} hook
 * @param {string} [name]
 * @param {string} [fallback]
 */
export function find(hook, name = "", fallback = name) {
  const handler = handlers[hook]?.get(name) ?? handlers[hook]?.get(fallback);
  if (!handler) throw new NotFound(`this plugin has no ${spell(hook, name)}`);
  return handler;
}

/**
 * The names that a hook has a function for. A hook that has only one function has the empty name.
 * @param {string} hook
 */
export function registered(hook) {
  return [...(handlers[hook]?.keys() ?? [])];
}

/**
 * @param {string} hook
 * @param {string} name
 */
export function spell(hook, name) {
  return name ? `${hook}("${name}")` : `${hook}()`;
}
