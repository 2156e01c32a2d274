// TypeBox's `Type` builder. Each result is plain JSON Schema.

/** @typedef {Record<string, any>} Schema */

/** TypeBox 1 marks an optional property with this hidden key, and earlier versions with the symbol. */
const OPTIONAL = "~optional";
const OLD_OPTIONAL = Symbol.for("TypeBox.Optional");

/** @param {string} type */
const plain =
  (type) =>
  (options = {}) => ({ type, ...options });

/** @param {Schema} schema */
const optional = (schema) => Object.defineProperty({ ...schema }, OPTIONAL, { value: true });

/** @param {any} schema */
const isOptional = (schema) => Boolean(schema[OPTIONAL] || schema[OLD_OPTIONAL]);

/** @param {Record<string, Schema>} properties */
function object(properties = {}, options = {}) {
  const required = Object.keys(properties).filter((key) => !isOptional(properties[key]));
  return { type: "object", ...(required.length > 0 && { required }), properties, ...options };
}

/**
 * An object's properties, each marked as optional if it is.
 * @param {Schema} schema
 * @returns {[string, Schema][]}
 */
function fields(schema) {
  if (schema.allOf) return schema.allOf.flatMap(fields);
  return Object.entries(schema.properties ?? {}).map(([key, field]) => [
    key,
    schema.required?.includes(key) ? field : optional(field),
  ]);
}

/**
 * @param {Schema | string[]} keys
 * @returns {string[] | undefined} None if the schema allows more than fixed values.
 */
function keysOf(keys) {
  if (Array.isArray(keys)) return keys;
  if ("const" in keys) return [keys.const];
  const members = keys.anyOf?.map(keysOf);
  return keys.enum ?? (members?.every(Boolean) ? members.flat() : undefined);
}

/** @param {(fields: [string, Schema][]) => [string, Schema][]} change */
const reshape =
  (change) =>
  (/** @type {Schema} */ schema, options = {}) =>
    object(Object.fromEntries(change(fields(schema))), options);

/** @param {boolean} keeps */
const filter =
  (keeps) =>
  (/** @type {Schema} */ schema, /** @type {Schema | string[]} */ keys, options = {}) =>
    reshape((all) => all.filter(([key]) => keysOf(keys)?.includes(key) === keeps))(schema, options);

/** @param {unknown} value */
const literal = (value, options = {}) => ({ type: typeof value, const: value, ...options });

/** @param {Schema[]} schemas */
const merge = (schemas, options = {}) =>
  object(Object.fromEntries(schemas.flatMap(fields)), options);

/** @type {Record<string, (...parameters: any[]) => Schema>} */
export const Type = {
  String: plain("string"),
  Number: plain("number"),
  Integer: plain("integer"),
  Boolean: plain("boolean"),
  Null: plain("null"),
  Undefined: plain("undefined"),
  Any: (options) => ({ ...options }),
  Unknown: (options) => ({ ...options }),
  Unsafe: (schema) => ({ ...schema }),
  Never: (options) => ({ not: {}, ...options }),
  Not: (not, options) => ({ not, ...options }),
  Literal: literal,
  Object: object,
  Optional: optional,
  Readonly: (schema) => schema,
  ReadonlyOptional: optional,
  Array: (items, options) => ({ type: "array", items, ...options }),
  Tuple: (items, options) => {
    return { type: "array", items, additionalItems: false, minItems: items.length, ...options };
  },
  Union: (anyOf, options) => ({ anyOf, ...options }),
  Intersect: (allOf, options) => {
    const areObjects = allOf.every((/** @type {Schema} */ it) => it.type === "object");
    return { ...(areObjects && { type: "object" }), allOf, ...options };
  },
  Composite: merge,
  Evaluate: (schema, options) => (schema.allOf ? merge(schema.allOf, options) : schema),
  Interface: (bases, properties, options) => merge([...bases, object(properties)], options),
  Enum: (values, options) => {
    // A numeric enum of TypeScript also maps each number back to its name.
    const named = Object.entries(values).filter(([key]) => Number.isNaN(Number(key)));
    return { enum: Array.isArray(values) ? values : named.map(([, it]) => it), ...options };
  },
  Record: (key, value, options) => {
    const keys = keysOf(key);
    if (keys) return object(Object.fromEntries(keys.map((it) => [it, value])), options);
    const pattern = key.pattern ?? (key.type === "string" ? "^.*$" : "^-?\\d+(\\.\\d+)?$");
    return { type: "object", patternProperties: { [pattern]: value }, ...options };
  },
  Partial: reshape((all) => all.map(([key, field]) => [key, optional(field)])),
  Required: reshape((all) => all.map(([key, field]) => [key, { ...field, [OLD_OPTIONAL]: 0 }])),
  Pick: filter(true),
  Omit: filter(false),
  KeyOf: (schema, options) => ({ anyOf: fields(schema).map(([key]) => literal(key)), ...options }),
  Ref: (target, options) => ({ $ref: target.$id ?? target, ...options }),
  Cyclic: (definitions, $ref, options) => {
    const named = Object.entries(definitions).map(([$id, it]) => [$id, { ...it, $id }]);
    return { $defs: Object.fromEntries(named), $ref, ...options };
  },
  Recursive: (build, { $id = "Self", ...options } = {}) => {
    return { $id, ...build({ $ref: $id }), ...options };
  },
};
