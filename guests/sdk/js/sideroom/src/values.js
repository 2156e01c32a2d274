// Checks what a plugin hands to the host. A value of another type would trap in the bindings,
// which cannot say where it came from.

/** @param {unknown} value */
export function text(value) {
  if (typeof value === "string") return value.toWellFormed();
  throw mismatch(value, "text");
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} greatest
 */
export function integer(value, least, greatest) {
  if (Number.isInteger(value) && least <= value && value <= greatest) return value;
  throw mismatch(value, `a whole number from ${least} to ${greatest}`);
}

/**
 * Makes an array that tsc takes for a tuple.
 * @template {unknown[]} T
 * @param {T} items
 */
export function tuple(...items) {
  return items;
}

/**
 * @param {unknown} value
 * @param {string} needed
 */
export function mismatch(value, needed) {
  const given = JSON.stringify(value);
  return new TypeError(`the plugin's function gave ${given} where ${needed} is needed`);
}
