// TypeBox, for an extension that does not bring its own.

import { Type } from "./type.js";

export { Type };
export default Type;

// For `import * as Type`. The names hide globals, so they are given only on export.
const { String: text, Number: number, Boolean: boolean, Object: object, Array: array } = Type;

export { array as Array, boolean as Boolean, number as Number, object as Object, text as String };
export const { Any, Enum, Integer, Literal, Null, Optional, Record, Union, Unknown, Unsafe } = Type;
