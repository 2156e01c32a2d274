// structuredClone.

const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];

/** @param {unknown} value */
export function structuredClone(value) {
  return clone(value, new Map());
}

/**
 * @param {any} value
 * @param {Map<unknown, unknown>} copies
 * @returns {any}
 */
function clone(value, copies) {
  const isOpaque = [Promise, WeakMap, WeakSet].some((kind) => value instanceof kind);
  if (typeof value === "function" || typeof value === "symbol" || isOpaque) {
    throw new DOMException(`${String(value)} could not be cloned.`, "DataCloneError");
  }
  if (typeof value !== "object" || value === null) return value;
  if (copies.has(value)) return copies.get(value);
  const copy = emptyCopy(value, copies);
  copies.set(value, copy);
  if (value instanceof Map) {
    for (const [key, it] of value) copy.set(clone(key, copies), clone(it, copies));
  } else if (value instanceof Set) {
    for (const it of value) copy.add(clone(it, copies));
  } else if (value instanceof Error) {
    copy.stack = value.stack;
    if ("cause" in value) copy.cause = clone(value.cause, copies);
  } else if (!ArrayBuffer.isView(value)) {
    for (const [key, it] of Object.entries(value)) {
      // Plain assignment would take the key "__proto__" for the prototype.
      const field = { enumerable: true, writable: true, configurable: true };
      Object.defineProperty(copy, key, { ...field, value: clone(it, copies) });
    }
  }
  return copy;
}

/**
 * @param {any} value
 * @param {Map<unknown, unknown>} copies
 * @returns {any}
 */
function emptyCopy(value, copies) {
  if (Array.isArray(value)) return new Array(value.length);
  if (value instanceof Date) return new Date(value);
  if (value instanceof RegExp) return new RegExp(value);
  if (value instanceof Map) return new Map();
  if (value instanceof Set) return new Set();
  if (value instanceof ArrayBuffer) return value.slice(0);
  if (value instanceof Error) {
    return new (ERRORS.find((kind) => kind.name === value.name) ?? Error)(value.message);
  }
  if (!ArrayBuffer.isView(value)) return {};
  const View = Reflect.get(globalThis, Reflect.get(value, Symbol.toStringTag));
  const length = Reflect.get(value, "length") ?? value.byteLength;
  return new View(clone(value.buffer, copies), value.byteOffset, length);
}
