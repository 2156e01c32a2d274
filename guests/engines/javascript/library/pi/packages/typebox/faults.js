// Checks a value against a JSON Schema.

/** @import { Schema } from "./type.js" */
/** @typedef {{ keyword: string, instancePath: string, path: string, message: string, value: unknown }} Fault */

/** @param {unknown} value */
export function typeOf(value) {
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : typeof value;
}

/**
 * @param {any} left
 * @param {any} right
 * @returns {boolean}
 */
export function equal(left, right) {
  if (typeOf(left) !== typeOf(right)) return false;
  if (typeof left !== "object" || left === null) return left === right;
  const keys = Object.keys(left);
  return keys.length === Object.keys(right).length && keys.every((k) => equal(left[k], right[k]));
}

/**
 * @param {string} type
 * @param {unknown} value
 */
function hasType(type, value) {
  if (type === "integer") return Number.isInteger(value);
  return type === "number" ? Number.isFinite(value) : type === typeOf(value);
}

/**
 * For each keyword: the type that it applies to, its test, and what it demands.
 * @type {Record<string, [string, (value: any, given: any) => boolean, string]>}
 */
const RULES = {
  type: ["", (it, types) => [types].flat().some((type) => hasType(type, it)), "be %"],
  const: ["", equal, "be %"],
  enum: ["", (it, all) => all.some((/** @type {unknown} */ one) => equal(it, one)), "be one of %"],
  minimum: ["number", (it, bound) => it >= bound, "be >= %"],
  maximum: ["number", (it, bound) => it <= bound, "be <= %"],
  exclusiveMinimum: ["number", (it, bound) => it > bound, "be > %"],
  exclusiveMaximum: ["number", (it, bound) => it < bound, "be < %"],
  multipleOf: ["number", (it, n) => Math.abs(it / n - Math.round(it / n)) < 1e-9, "divide by %"],
  minLength: ["string", (it, bound) => [...it].length >= bound, "have at least % characters"],
  maxLength: ["string", (it, bound) => [...it].length <= bound, "have at most % characters"],
  pattern: ["string", (it, pattern) => new RegExp(pattern).test(it), "match %"],
  minItems: ["array", (it, bound) => it.length >= bound, "have at least % items"],
  maxItems: ["array", (it, bound) => it.length <= bound, "have at most % items"],
  uniqueItems: ["array", (it, isOn) => !isOn || isUnique(it), "have no item twice"],
  minProperties: ["object", (it, n) => Object.keys(it).length >= n, "have at least % properties"],
  maxProperties: ["object", (it, n) => Object.keys(it).length <= n, "have at most % properties"],
};

/** @param {unknown[]} items */
function isUnique(items) {
  return items.every((item, at) => items.findIndex((other) => equal(item, other)) === at);
}

/**
 * The schemas that a property or an item must fit.
 * @param {Schema} schema
 * @param {string | number} key
 * @returns {any[]}
 */
export function schemasAt(schema, key) {
  if (typeof key === "number") {
    const tuple = schema.prefixItems ?? schema.items;
    if (!Array.isArray(tuple)) return [schema.items ?? true];
    return [tuple[key] ?? (schema.prefixItems ? schema.items : schema.additionalItems) ?? true];
  }
  const patterns = Object.entries(schema.patternProperties ?? {});
  const found = patterns.filter(([pattern]) => new RegExp(pattern).test(key)).map(([, it]) => it);
  if (Object.hasOwn(schema.properties ?? {}, key)) found.push(schema.properties[key]);
  if (found.length > 0 || schema.additionalProperties === undefined) return found;
  return [schema.additionalProperties];
}

/**
 * @param {Schema | boolean} schema
 * @param {any} value
 * @param {Record<string, Schema>} outer The schemas that a `$ref` may name.
 * @returns {Fault[]}
 */
export function faults(schema, value, path = "", outer = {}) {
  /** @type {(keyword: string, demand: string) => Fault} */
  const fault = (keyword, demand) => {
    return { keyword, instancePath: path, path, message: `must ${demand}`, value };
  };
  if (typeof schema === "boolean") return schema ? [] : [fault("false", "not be there")];
  const known = { "#": schema, ...outer, ...schema.definitions, ...schema.$defs };
  if (schema.$id) known[schema.$id] = schema;
  /** @param {Schema} other */
  const against = (other) => faults(other, value, path, known);
  /** @param {Schema} other */
  const fits = (other) => against(other).length === 0;
  const type = typeOf(value);
  const found = (schema.allOf ?? []).flatMap(against);

  for (const [keyword, given] of Object.entries(schema)) {
    const [only, holds, demand] = (Object.hasOwn(RULES, keyword) && RULES[keyword]) || [];
    if (!holds || given === undefined || (only && only !== type) || holds(value, given)) continue;
    found.push(fault(keyword, `${demand}`.split("%").join([given].flat().join(", "))));
  }
  if (schema.$ref) {
    const target = known[schema.$ref] ?? known[schema.$ref.split("/").at(-1)];
    found.push(...(target ? against(target) : [fault("$ref", `fit the unknown ${schema.$ref}`)]));
  }
  if (schema.anyOf && !schema.anyOf.some(fits)) found.push(fault("anyOf", "fit an alternative"));
  if (schema.oneOf && schema.oneOf.filter(fits).length !== 1) {
    found.push(fault("oneOf", "fit exactly one alternative"));
  }
  if (schema.not && fits(schema.not)) found.push(fault("not", "not have this value"));
  if (schema.if) found.push(...against((fits(schema.if) ? schema.then : schema.else) ?? true));
  if (type !== "object" && type !== "array") return found;

  for (const key of type === "object" ? (schema.required ?? []) : []) {
    if (value[key] === undefined) found.push(fault("required", `have the property ${key}`));
  }
  for (const [key, item] of type === "array" ? value.entries() : Object.entries(value)) {
    if (item === undefined) continue;
    for (const inner of schemasAt(schema, key)) {
      found.push(...faults(inner, item, `${path}/${key}`, known));
    }
  }
  return found;
}
