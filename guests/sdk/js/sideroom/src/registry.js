// The functions that the plugin has registered, and whether its manifest claims the same.

import { NotFound } from "./failure.js";
import { CLAIMS } from "./generated/claims.js";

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
 * Throws unless the two agree. Else a guard that the manifest forgot would never run.
 * @param {Record<string, any>} manifest
 */
export function checkClaims(manifest) {
  const faults = CLAIMS.flatMap(([hook, claim, kind, key]) => {
    const claimed = claimedNames(manifest, kind, key);
    const written = [...(handlers[hook]?.keys() ?? [])];
    const unclaimed = written.filter((name) => !claimed.includes(name));
    const unwritten = claimed.filter((name) => !written.includes(name));
    return [
      ...unclaimed.map(
        (it) => `plugin.js has ${spell(hook, it)}; claim it by ${claim} in plugin.toml`,
      ),
      ...unwritten.map(
        (it) => `plugin.toml has ${claim}; write ${spell(hook, it)}, or remove that claim`,
      ),
    ];
  });
  if (faults.length > 0) throw new Error(faults.join("\n"));
}

/**
 * The names that need a function. A hook that has only one function has the empty name.
 * @param {Record<string, any>} manifest
 * @param {string} kind
 * @param {string} key
 * @returns {string[]}
 */
function claimedNames(manifest, kind, key) {
  if (kind === "permission") return manifest.permissions?.includes(key) ? [""] : [];
  const values = [manifest[key] || []].flat();
  if (kind === "names") return values;
  if (kind === "tables") return values.map((table) => table.name);
  return values.length > 0 ? [""] : [];
}

/**
 * @param {string} hook
 * @param {string} name
 */
function spell(hook, name) {
  return name ? `${hook}("${name}")` : `${hook}()`;
}
