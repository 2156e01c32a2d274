// node:assert.

import { isDeepEqual } from "./internal/equal.js";
import { inspect } from "./internal/inspect.js";

/** @typedef {string | Error} Message */

export class AssertionError extends Error {
  name = "AssertionError";
  code = "ERR_ASSERTION";

  /** @param {{ message?: string, actual?: unknown, expected?: unknown, operator?: string }} facts */
  constructor({ message, ...facts }) {
    super(message);
    Object.assign(this, facts);
  }
}

/**
 * @param {Message} [message]
 * @returns {never}
 */
export function fail(message = "Failed", facts = {}) {
  throw message instanceof Error ? message : new AssertionError({ message, ...facts });
}

/** @type {(value: unknown, message?: Message) => void} */
export function ok(value, message) {
  if (!value)
    fail(message ?? `Expected a true value, and got ${inspect(value)}`, { actual: value });
}

/**
 * @param {string} relation
 * @param {(actual: any, expected: any) => boolean} holds
 */
function assertion(relation, holds, isWanted = true) {
  /** @type {(actual: unknown, expected: unknown, message?: Message) => void} */
  return (actual, expected, message) => {
    if (holds(actual, expected) === isWanted) return;
    const [got, wanted] = [actual, expected].map((it) => inspect(it, { depth: 8 }));
    const told = `Expected ${got} ${isWanted ? "to" : "not to"} ${relation} ${wanted}`;
    fail(message ?? told, { actual, expected });
  };
}

/** @type {Record<"loosely" | "deeply" | "strictly" | "matches", (one: any, other: any) => boolean>} */
const tests = {
  // biome-ignore lint/suspicious/noDoubleEquals: `equal` is defined by it
  loosely: (one, other) => one == other || Object.is(one, other),
  deeply: (one, other) => isDeepEqual(one, other, false),
  strictly: (one, other) => isDeepEqual(one, other, true),
  matches: (text, pattern) => typeof text === "string" && pattern.test(text),
};

export const equal = assertion("equal", tests.loosely);
export const notEqual = assertion("equal", tests.loosely, false);
export const strictEqual = assertion("be", Object.is);
export const notStrictEqual = assertion("be", Object.is, false);
export const deepEqual = assertion("deeply equal", tests.deeply);
export const notDeepEqual = assertion("deeply equal", tests.deeply, false);
export const deepStrictEqual = assertion("deeply equal", tests.strictly);
export const notDeepStrictEqual = assertion("deeply equal", tests.strictly, false);
export const match = assertion("match", tests.matches);
export const doesNotMatch = assertion("match", tests.matches, false);

/** @type {(error: any, expected: any) => boolean} */
function fits(error, expected) {
  if (expected === undefined || typeof expected === "string") return true;
  if (expected instanceof RegExp) return expected.test(String(error));
  if (typeof expected === "function") {
    const isKind = expected === Error || expected.prototype instanceof Error;
    return isKind ? error instanceof expected : expected(error) === true;
  }
  const keys = [
    ...Object.keys(expected),
    ...(expected instanceof Error ? ["name", "message"] : []),
  ];
  return keys.every((key) => {
    const test = expected[key] instanceof RegExp ? tests.matches : tests.strictly;
    return test(error?.[key], expected[key]);
  });
}

const fitting = assertion("fit", fits);

/** @type {(act: () => unknown, expected?: unknown, message?: Message) => void} */
export function throws(act, expected, message) {
  try {
    act();
  } catch (error) {
    return fitting(error, expected, message);
  }
  fail(message ?? "Missing expected exception.");
}

/** @type {(act: any, expected?: unknown, message?: Message) => Promise<void>} */
export async function rejects(act, expected, message) {
  await (typeof act === "function" ? act() : act).then(
    () => fail(message ?? "Missing expected rejection."),
    (/** @type {unknown} */ error) => fitting(error, expected, message),
  );
}

/** @param {() => unknown} act */
export function doesNotThrow(act) {
  act();
}

/** @param {unknown} error */
export function ifError(error) {
  if (error != null) throw error;
}

const shared = {
  ...{ AssertionError, deepStrictEqual, doesNotMatch, doesNotThrow, fail, ifError, match },
  ...{ notDeepStrictEqual, notStrictEqual, ok, rejects, strictEqual, throws },
};

export const strict = Object.assign(ok.bind(undefined), shared, {
  equal: strictEqual,
  notEqual: notStrictEqual,
  deepEqual: deepStrictEqual,
  notDeepEqual: notDeepStrictEqual,
});

export default Object.assign(ok.bind(undefined), shared, {
  ...{ deepEqual, equal, notDeepEqual, notEqual, strict },
});
