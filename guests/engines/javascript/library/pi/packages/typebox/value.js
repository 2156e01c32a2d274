// TypeBox's `Value`: checks, fills and converts values by a schema.

/** @import { Schema } from "./type.js" */

import { equal, faults, schemasAt, typeOf } from "./faults.js";

/** @type {(schema: Schema, value: unknown) => boolean} */
export const Check = (schema, value) => faults(schema, value).length === 0;

/** A list, as in TypeBox 1, with the `First` of earlier versions. */
export function Errors(/** @type {Schema} */ schema, /** @type {unknown} */ value) {
  const found = faults(schema, value);
  return Object.assign(found, { First: () => found[0] });
}

export function Assert(/** @type {Schema} */ schema, /** @type {unknown} */ value) {
  const found = faults(schema, value).map((it) => `${it.path || "the value"} ${it.message}`);
  if (found.length > 0) throw new TypeError(found.join("; "));
}

/** @type {<T>(value: T) => T} */
export const Clone = (value) => structuredClone(value);
export const Equal = equal;

/**
 * Makes a function that applies `step` to a value and to all that is in it, in place.
 * @param {(schema: Schema, value: any) => any} step
 */
function everywhere(step) {
  /** @type {(schema: Schema, value: any) => any} */
  const visit = (schema, given) => {
    if (typeof schema !== "object") return given;
    let value = step(schema, given);
    const members = schema.anyOf ?? schema.oneOf ?? [];
    const fitting = members.filter((/** @type {Schema} */ it) => Check(it, value));
    for (const member of [...fitting, ...members]) {
      const changed = visit(member, Clone(value));
      if (Check(member, changed)) return changed;
    }
    if (step !== dropUnknown) for (const part of schema.allOf ?? []) value = visit(part, value);
    if (typeof value !== "object" || value === null) return value;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      for (const inner of schemasAt(schema, key)) value[key] = visit(inner, value[key]);
    }
    return value;
  };
  return visit;
}

/** @type {(schema: Schema, value: any) => any} */
function dropUnknown(schema, value) {
  if (schema.type !== "object" || typeOf(value) !== "object") return value;
  const parts = [schema, ...(schema.allOf ?? [])];
  for (const key of Object.keys(value)) {
    if (!parts.some((part) => schemasAt(part, key).some(Boolean))) delete value[key];
  }
  return value;
}

export const Clean = everywhere(dropUnknown);

export const Default = everywhere((schema, given) => {
  const value = given === undefined ? Clone(schema.default) : given;
  if (typeOf(value) !== "object") return value;
  for (const [key, field] of Object.entries(schema.properties ?? {})) {
    if (value[key] === undefined && "default" in field) value[key] = Clone(field.default);
  }
  return value;
});

export const Convert = everywhere(({ type }, value) => {
  if (type === "string" && ["number", "boolean"].includes(typeof value)) return `${value}`;
  if (type === "boolean" && /^(true|false|1|0)$/i.test(value)) return /true|1/i.test(value);
  if (type === "null" && value === "null") return null;
  const isNumeric = typeof value === "string" && value.trim() && Number.isFinite(Number(value));
  return isNumeric && (type === "number" || type === "integer") ? Number(value) : value;
});

/** @type {(schema: Schema) => any} */
export function Create(schema) {
  if ("default" in schema) return Clone(schema.default);
  if ("const" in schema) return schema.const;
  if (schema.enum) return schema.enum[0];
  if (schema.anyOf) return Create(schema.anyOf[0]);
  if (schema.type === "object") {
    /** @type {string[]} */
    const keys = schema.required ?? [];
    return Object.fromEntries(keys.map((key) => [key, Create(schema.properties[key])]));
  }
  if (schema.type === "number" || schema.type === "integer") return schema.minimum ?? 0;
  /** @type {Record<string, unknown>} */
  const empty = { string: "", boolean: false, array: [], null: null };
  return empty[schema.type];
}

export function Parse(/** @type {Schema} */ schema, /** @type {unknown} */ given) {
  const value = Clean(schema, Convert(schema, Default(schema, Clone(given))));
  Assert(schema, value);
  return value;
}

export const Value = {
  Assert,
  Check,
  Clean,
  Clone,
  Convert,
  Create,
  Default,
  Equal,
  Errors,
  Parse,
};
export default Value;
