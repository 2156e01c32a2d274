// Values as text, in the manner of Node's `util.inspect` and `util.format`.

export const CUSTOM = Symbol.for("nodejs.util.inspect.custom");
const ITEMS_SHOWN = 100;

/** @typedef {{ depth: number, width: number, above: unknown[] }} Context */

/**
 * @param {unknown} value
 * @param {{ depth?: number | null, breakLength?: number }} [options]
 * @returns {string}
 */
export function inspect(value, options) {
  const { depth = 2, breakLength = 80 } = options ?? {};
  return show(value, { depth: depth ?? Number.POSITIVE_INFINITY, width: breakLength, above: [] });
}
inspect.custom = CUSTOM;

/** @param {string} text */
function quote(text) {
  const escaped = JSON.stringify(text);
  if (text.includes("'") && !text.includes('"')) return escaped;
  return `'${escaped.slice(1, -1).replaceAll('\\"', '"').replaceAll("'", "\\'")}'`;
}

/**
 * @param {any} value
 * @param {Context} context
 * @returns {string}
 */
function show(value, context) {
  if (typeof value === "string") return quote(value);
  if (typeof value === "bigint") return `${value}n`;
  if (Object.is(value, -0)) return "-0";
  if (typeof value === "function") {
    if (/^class\b/.test(Function.prototype.toString.call(value))) return `[class ${value.name}]`;
    return value.name ? `[Function: ${value.name}]` : "[Function (anonymous)]";
  }
  if (typeof value !== "object" || value === null) return String(value);
  if (context.above.includes(value)) return "[Circular]";
  if (typeof value[CUSTOM] === "function") {
    const custom = value[CUSTOM](context.depth, {}, inspect);
    if (custom !== value) return typeof custom === "string" ? custom : show(custom, context);
  }
  if (value instanceof Date) return Number.isNaN(+value) ? "Invalid Date" : value.toISOString();
  if (value instanceof RegExp) return String(value);
  const kind = Object.getPrototypeOf(value) ? value.constructor?.name : "[Object: null prototype]";
  if (context.above.length > context.depth) return `[${kind}]`;
  return showObject(value, kind ?? "Object", { ...context, above: [...context.above, value] });
}

/**
 * @param {any} value
 * @param {string} kind
 * @param {Context} context
 */
function showObject(value, kind, context) {
  const inner = (/** @type {unknown} */ it) => show(it, context);
  const isList = Array.isArray(value) || (ArrayBuffer.isView(value) && "length" in value);
  if (isList || value instanceof Set || value instanceof Map) {
    const items = Array.from(/** @type {Iterable<any>} */ (value));
    const shown = items
      .slice(0, ITEMS_SHOWN)
      .map((it) => (value instanceof Map ? `${inner(it[0])} => ${inner(it[1])}` : inner(it)));
    if (items.length > ITEMS_SHOWN) shown.push(`... ${items.length - ITEMS_SHOWN} more items`);
    const title = kind === "Array" ? "" : `${kind}(${items.length}) `;
    return title + enclose(shown, isList ? "[]" : "{}", context);
  }
  const fields = Reflect.ownKeys(value).flatMap((key) => {
    const field = Object.getOwnPropertyDescriptor(value, key);
    if (!field?.enumerable) return [];
    const name =
      typeof key === "symbol" ? `[${String(key)}]` : /^[a-z_]\w*$/i.test(key) ? key : quote(key);
    return `${name}: ${field.get ? "[Getter]" : inner(field.value)}`;
  });
  if (!(value instanceof Error)) {
    return (kind === "Object" ? "" : `${kind} `) + enclose(fields, "{}", context);
  }
  if (value.cause !== undefined) fields.push(`[cause]: ${inner(value.cause)}`);
  const title = `${value}\n${value.stack ?? ""}`.trimEnd();
  return fields.length > 0 ? `${title} ${enclose(fields, "{}", context)}` : title;
}

/**
 * @param {string[]} items
 * @param {string} brackets
 * @param {Context} context
 */
function enclose(items, brackets, { width, above }) {
  if (items.length === 0) return brackets;
  const line = `${brackets[0]} ${items.join(", ")} ${brackets[1]}`;
  if (line.length + 2 * above.length <= width && !line.includes("\n")) return line;
  return `${brackets[0]}\n${items.join(",\n").replace(/^/gm, "  ")}\n${brackets[1]}`;
}

/** @param {unknown} value */
function plain(value) {
  return typeof value === "string" ? value : inspect(value);
}

/** @type {Record<string, (value: any) => string>} */
const PLACEHOLDERS = {
  s: (it) =>
    it?.toString && it.toString !== Object.prototype.toString && !Array.isArray(it)
      ? String(it)
      : plain(it),
  d: (it) => inspect(typeof it === "bigint" ? it : Number(it)),
  i: (it) => inspect(typeof it === "bigint" ? it : Number.parseInt(it, 10)),
  f: (it) => inspect(Number.parseFloat(it)),
  j: (it) => JSON.stringify(it),
  o: (it) => inspect(it, { depth: 4 }),
  O: inspect,
  c: () => "",
};

/** @param {unknown[]} values */
export function format(...values) {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(plain).join(" ");
  const filled = first.replace(/%([sdifjoOc%])/g, (whole, letter) => {
    if (letter === "%") return "%";
    return rest.length > 0 ? `${PLACEHOLDERS[letter]?.(rest.shift())}` : whole;
  });
  return [filled, ...rest.map(plain)].join(" ");
}
