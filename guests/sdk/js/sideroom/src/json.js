// Typed values, where the WIT has JSON or bytes.

/** @import { StandardSchemaV1 } from "@standard-schema/spec" */

import { Invalid } from "./failure.js";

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
  return typeof content === "string" ? new TextEncoder().encode(content) : content;
}

/** @param {Uint8Array} bytes */
export function toText(bytes) {
  return new TextDecoder().decode(bytes);
}

/**
 * @template T
 * @param {StandardSchemaV1<unknown, T>} schema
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
