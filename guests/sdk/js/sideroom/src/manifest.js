// What the plugin claims and asks for: from what it registers and declares, or from its plugin.toml.

import { CLAIMS } from "./generated/claims.js";
import { registered, spell } from "./registry.js";

/** @typedef {Record<string, any>} Keys */

/** @type {Keys} */
const declared = {};
let isDeclaredByAuthor = false;

/**
 * Declares what a script without a plugin.toml asks for, with the keys of one. Its hooks, and the
 * permissions that they need, follow from what it registers. Several calls add up.
 *
 *     manifest({ permissions: ["notices"], files: { read: ["docs/**"] } });
 * @param {Keys} keys
 */
export function manifest(keys) {
  isDeclaredByAuthor = true;
  imply(keys);
}

/**
 * Adds keys that follow from a registration.
 * @param {Keys} keys
 */
export function imply(keys) {
  merge(declared, keys);
}

/**
 * The whole manifest. Throws if `written` claims more or less than was registered, since a guard
 * that it forgot would never run.
 * @param {Keys} [written] The plugin.toml.
 */
export function describe(written) {
  if (written && isDeclaredByAuthor) {
    throw new Error("it has a plugin.toml and calls manifest(); keep one of the two");
  }
  if (!written) for (const claim of CLAIMS) imply(keysFor(claim));
  const faults = CLAIMS.flatMap((claim) =>
    disagreements(claim, written ?? declared, written ? "plugin.toml" : "manifest()"),
  );
  if (faults.length > 0) throw new Error(faults.join("\n"));
  if (CLAIMS.every(([hook]) => registered(hook).length === 0) && !written) {
    throw new Error("it registers nothing; call a function such as tool() or beforeTool()");
  }
  return declared;
}

/**
 * @param {(typeof CLAIMS)[number]} claim
 * @returns {Keys}
 */
function keysFor([hook, , kind, key, needs]) {
  const names = registered(hook);
  if (names.length === 0) return {};
  const permissions = needs ? [needs] : [];
  if (kind === "flag") return { permissions, [key]: true };
  if (kind === "names") return { permissions, [key]: names };
  if (kind === "tables") return { permissions, [key]: names.map((name) => ({ name })) };
  return { permissions };
}

/**
 * @param {(typeof CLAIMS)[number]} claim
 * @param {Keys} keys
 * @param {string} place
 */
function disagreements([hook, claim, kind, key], keys, place) {
  const [claimed, written] = [claimedNames(keys, kind, key), registered(hook)];
  const unclaimed = written.filter((name) => !claimed.includes(name));
  const unwritten = claimed.filter((name) => !written.includes(name));
  return [
    ...unclaimed.map((it) => `the script has ${spell(hook, it)}; claim it by ${claim} in ${place}`),
    ...unwritten.map(
      (it) => `${place} has ${claim}; write ${spell(hook, it)}, or remove that claim`,
    ),
  ];
}

/**
 * @param {Keys} keys
 * @param {string} kind
 * @param {string} key
 * @returns {string[]}
 */
function claimedNames(keys, kind, key) {
  if (kind === "permission") return keys.permissions?.includes(key) ? [""] : [];
  const values = [keys[key] || []].flat();
  if (kind === "names") return values;
  if (kind === "tables") return values.map((table) => table.name);
  return values.length > 0 ? [""] : [];
}

/**
 * Lists are joined, and in them tables of one name.
 * @param {Keys} into
 * @param {Keys} keys
 */
function merge(into, keys) {
  for (const [key, value] of Object.entries(keys)) {
    const old = Object.hasOwn(into, key) ? into[key] : undefined;
    if (Array.isArray(old) && Array.isArray(value)) {
      for (const item of value) {
        const same = old.find((it) => it === item || (it?.name && it.name === item?.name));
        if (same === undefined) old.push(item);
        else if (typeof same === "object") merge(same, item);
      }
    } else if (old && typeof old === "object" && value && typeof value === "object") {
      merge(old, value);
    } else if (value !== undefined) {
      into[key] = JSON.parse(JSON.stringify(value));
    }
  }
}
