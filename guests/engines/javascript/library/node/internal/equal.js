// Deep equality, for node:assert and node:util.

/**
 * @param {any} one
 * @param {any} other
 * @param {boolean} isStrict Prototypes and the types of primitives count.
 * @param {[unknown, unknown][]} above The pairs being compared, so that a cycle ends.
 * @returns {boolean}
 */
export function isDeepEqual(one, other, isStrict, above = []) {
  if (Object.is(one, other)) return true;
  const objects = [one, other].filter((it) => typeof it === "object" && it !== null).length;
  // biome-ignore lint/suspicious/noDoubleEquals: the loose comparison is defined by it
  if (objects < 2) return objects === 0 && !isStrict && one == other;
  const tagOf = (/** @type {unknown} */ it) => Object.prototype.toString.call(it);
  if (tagOf(one) !== tagOf(other)) return false;
  if (isStrict && Object.getPrototypeOf(one) !== Object.getPrototypeOf(other)) return false;
  if (above.some(([left, right]) => left === one && right === other)) return true;
  /** @type {(left: unknown, right: unknown) => boolean} */
  const same = (left, right) => isDeepEqual(left, right, isStrict, [...above, [one, other]]);
  if (one instanceof Date && !Object.is(+one, +other)) return false;
  if ((one instanceof RegExp || one instanceof Error) && `${one}` !== `${other}`) return false;
  if (one instanceof ArrayBuffer) return same(new Uint8Array(one), new Uint8Array(other));
  if (Array.isArray(one) && one.length !== other.length) return false;
  if (one instanceof Map || one instanceof Set) {
    const unmatched = [...other];
    for (const item of one) {
      const at = unmatched.findIndex((it) => same(item, it));
      if (at < 0) return false;
      unmatched.splice(at, 1);
    }
    if (unmatched.length > 0) return false;
  }
  const keys = Object.keys(one);
  if (keys.length !== Object.keys(other).length) return false;
  return keys.every((key) => Object.hasOwn(other, key) && same(one[key], other[key]));
}
