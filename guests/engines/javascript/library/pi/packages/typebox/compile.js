// TypeBox's validators: `Value`, bound to one schema.

import { Value } from "./value.js";

/** @param {import("./type.js").Schema} schema */
export function Compile(schema) {
  const { Check, Clean, Convert, Create, Default, Errors, Parse } = Value;
  const methods = Object.entries({ Check, Clean, Convert, Create, Default, Errors, Parse });
  return Object.fromEntries(
    methods.map(([name, run]) => [name, (/** @type {unknown} */ value) => run(schema, value)]),
  );
}

export const TypeCompiler = { Compile };
export default Compile;
