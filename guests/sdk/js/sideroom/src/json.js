// Typed values, where the WIT has JSON or bytes.

import { decode, encode } from "sideroom:engine";
import { Invalid } from "./failure.js";

/**
 * As much of Standard Schema and Standard JSON Schema as is used here.
 * @template T
 * @typedef {{ readonly "~standard": {
 *   readonly validate: (value: unknown) => Checked<T> | Promise<Checked<T>>,
 *   readonly jsonSchema?: { input(options: { target: string }): Record<string, unknown> },
 * } }} Schema
 */

/**
 * @template T
 * @typedef {{ value: T, issues?: undefined } | { issues: readonly Issue[] }} Checked
 */

/** @typedef {{ message: string, path?: readonly (PropertyKey | { key: PropertyKey })[] }} Issue */

/**
 * `slice` can leave half of a surrogate pair, whose escape the host's reader refuses.
 * @param {unknown} value
 * @returns {string}
 */
export function toJson(value) {
  return JSON.stringify(value ?? null, (_, it) =>
    typeof it === "string" ? it.toWellFormed() : it,
  );
}

/**
 * @param {string} text
 * @returns {any}
 */
export function fromJson(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Invalid(`this is not JSON: ${error}`);
  }
}

/** @param {string | Uint8Array} content */
export function toBytes(content) {
  return typeof content === "string" ? encode(content) : content;
}

/** @param {Uint8Array[]} chunks */
export function joined(chunks) {
  const whole = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    whole.set(chunk, offset);
    offset += chunk.length;
  }
  return whole;
}

/** @param {Uint8Array} bytes */
export function toText(bytes) {
  return decode(bytes).replace(/^\uFEFF/, "");
}

/**
 * @template T
 * @param {Schema<T>} schema
 * @param {unknown} value
 */
export async function validate(schema, value) {
  const result = await schema["~standard"].validate(value);
  if (!result.issues) return result.value;
  const reasons = result.issues.map(({ path = [], message }) => {
    const where = path.map((step) => String(typeof step === "object" ? step.key : step)).join(".");
    return where ? `\`${where}\`: ${message}` : message;
  });
  throw new Invalid(reasons.join("; "));
}
