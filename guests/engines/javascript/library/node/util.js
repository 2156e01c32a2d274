// node:util.

import { TextDecoder, TextEncoder } from "../web/encoding.js";
import { isDeepEqual } from "./internal/equal.js";
import { standIns, wrongType } from "./internal/errors.js";
import { format, inspect } from "./internal/inspect.js";

export { format, inspect, TextDecoder, TextEncoder };

/** @param {any} original Its last parameter is a callback of an error and a value. */
export function promisify(original) {
  if (typeof original !== "function") throw wrongType("original", "function", original);
  if (original[promisify.custom]) return original[promisify.custom];
  if (original === setTimeout) {
    return (ms = 0, /** @type {unknown} */ value) =>
      new Promise((done) => setTimeout(done, ms, value));
  }
  return /** @this {unknown} */ function (/** @type {unknown[]} */ ...values) {
    return new Promise((resolve, reject) => {
      /** @type {(error: unknown, value: unknown) => void} */
      const callback = (error, value) => (error ? reject(error) : resolve(value));
      original.call(this, ...values, callback);
    });
  };
}
promisify.custom = Symbol.for("nodejs.util.promisify.custom");

/** @param {(...values: any[]) => Promise<unknown>} original */
export function callbackify(original) {
  return /** @this {unknown} */ function (/** @type {any[]} */ ...values) {
    const callback = values.pop();
    if (typeof callback !== "function") throw wrongType("callback", "function", callback);
    original.apply(this, values).then((value) => callback(null, value), callback);
  };
}

/** @type {(child: any, parent: any) => void} */
export function inherits(child, parent) {
  child.super_ = parent;
  Object.setPrototypeOf(child.prototype, parent.prototype);
}

/** @type {(options: unknown, ...values: unknown[]) => string} */
export function formatWithOptions(_options, ...values) {
  return format(...values);
}

/** @param {unknown} original */
export function deprecate(original) {
  return original;
}

/** NODE_DEBUG is never set, so it writes nothing. */
export function debuglog() {
  return Object.assign(() => {}, { enabled: false });
}

/** @type {(one: unknown, other: unknown) => boolean} */
export function isDeepStrictEqual(one, other) {
  return isDeepEqual(one, other, true);
}

/** @param {string} text */
export function stripVTControlCharacters(text) {
  // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
  return text.replace(/\x1b\][^\x07\x1b]*(\x07|\x1b\\)|(\x1b\[|\x9b)[0-?]*[ -/]*[@-~]/g, "");
}

/** @param {new (...parameters: any[]) => unknown} kind */
const isA = (kind) => (/** @type {unknown} */ value) => value instanceof kind;

export const types = {
  isAnyArrayBuffer: isA(ArrayBuffer),
  isArrayBuffer: isA(ArrayBuffer),
  isArrayBufferView: ArrayBuffer.isView,
  isAsyncFunction: isA(/** @type {any} */ ((async () => {}).constructor)),
  isDate: isA(Date),
  isMap: isA(Map),
  isNativeError: isA(Error),
  isPromise: isA(Promise),
  isRegExp: isA(RegExp),
  isSet: isA(Set),
  isTypedArray: isA(Object.getPrototypeOf(Uint8Array)),
  isUint8Array: isA(Uint8Array),
};

export default {
  ...standIns("util", "parseArgs styleText"),
  ...{ TextDecoder, TextEncoder, callbackify, debuglog, deprecate, format, inherits, inspect },
  ...{ formatWithOptions, isDeepStrictEqual, promisify, stripVTControlCharacters, types },
};
