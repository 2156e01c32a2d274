// URL, over the engine's parser, and URLSearchParams.

import { decode, parseUrl } from "sideroom:engine";

const PARTS = "href protocol username password host hostname port pathname search hash".split(" ");

/** @type {WeakMap<URLSearchParams, (query: string) => void>} */
const owners = new WeakMap();
/** @type {(params: URLSearchParams, query: string) => void} */
let refill;

/**
 * @param {unknown} text
 * @param {unknown} [base]
 */
function parse(text, base) {
  const whole = (/** @type {unknown} */ it) => String(it).toWellFormed();
  return parseUrl(whole(text), base === undefined ? base : whole(base), undefined, undefined);
}

/**
 * @param {unknown} text
 * @param {unknown} [base]
 */
function parseOrThrow(text, base) {
  const parts = parse(text, base);
  if (parts) return parts;
  throw Object.assign(new TypeError("Invalid URL"), { code: "ERR_INVALID_URL", input: `${text}` });
}

export class URL {
  #parts;
  /** @type {URLSearchParams | undefined} */
  #params;

  /**
   * @param {unknown} text
   * @param {unknown} [base]
   */
  constructor(text, base) {
    this.#parts = parseOrThrow(text, base);
  }

  static {
    for (const part of PARTS) {
      Object.defineProperty(URL.prototype, part, {
        enumerable: true,
        /** @this {URL} */
        get() {
          return this.#parts[part];
        },
        /** @this {URL} */
        set(value) {
          this.#set(part, String(value).toWellFormed());
          if (this.#params) refill(this.#params, this.#parts.search ?? "");
        },
      });
    }
  }

  /** @type {(text: unknown, base?: unknown) => boolean} */
  static canParse = (text, base) => parse(text, base) !== undefined;

  /** @type {(text: unknown, base?: unknown) => URL | null} */
  static parse = (text, base) => (URL.canParse(text, base) ? new URL(text, base) : null);

  /**
   * @param {string} part
   * @param {string} value
   */
  #set(part, value) {
    if (part === "href") this.#parts = parseOrThrow(value);
    else this.#parts = parseUrl(this.toString(), undefined, part, value) ?? this.#parts;
  }

  get origin() {
    return this.#parts.origin;
  }

  get searchParams() {
    if (!this.#params) {
      this.#params = new URLSearchParams(this.#parts.search);
      owners.set(this.#params, (query) => this.#set("search", query));
    }
    return this.#params;
  }

  toString() {
    return `${this.#parts.href}`;
  }

  toJSON() {
    return this.toString();
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    return `URL { href: '${this}' }`;
  }
}

/** @param {string} text */
function unescaped(text) {
  return text.replaceAll("+", " ").replace(/(%[\da-f]{2})+/gi, (run) => {
    return decode(Uint8Array.fromHex(run.replaceAll("%", "")));
  });
}

/** @param {string} text */
function escaped(text) {
  return encodeURIComponent(text.toWellFormed())
    .replace(/[!'()~]/g, (it) => `%${it.charCodeAt(0).toString(16).toUpperCase()}`)
    .replaceAll("%20", "+");
}

/**
 * @param {string} query
 * @returns {[string, string][]}
 */
function pairsIn(query) {
  const fields = query.replace(/^\?/, "").split("&").filter(Boolean);
  return fields.map((field) => {
    const [name = "", ...value] = field.split("=");
    return [unescaped(name), unescaped(value.join("="))];
  });
}

export class URLSearchParams {
  /** @type {[string, string][]} */
  #pairs;

  static {
    refill = (params, query) => {
      params.#pairs = pairsIn(query);
    };
  }

  /** @param {any} [init] */
  constructor(init) {
    if (typeof init !== "object" || init === null) this.#pairs = pairsIn(String(init ?? ""));
    else {
      const pairs = Symbol.iterator in init ? [...init] : Object.entries(init);
      this.#pairs = pairs.map(([name, value]) => [String(name), String(value)]);
    }
  }

  /** @param {[string, string][]} pairs */
  #replace(pairs) {
    this.#pairs = pairs;
    owners.get(this)?.(this.toString());
  }

  get size() {
    return this.#pairs.length;
  }

  /** @type {(name: string, value: unknown) => void} */
  append(name, value) {
    this.#replace([...this.#pairs, [String(name), String(value)]]);
  }

  /** @type {(name: string, value: unknown) => void} */
  set(name, value) {
    const first = this.#pairs.findIndex(([key]) => key === String(name));
    const others = this.#pairs.filter(([key]) => key !== String(name));
    this.#replace(others.toSpliced(first < 0 ? others.length : first, 0, [`${name}`, `${value}`]));
  }

  /** @type {(name: string, value?: unknown) => void} */
  delete(name, value) {
    const fits = (/** @type {string} */ it) => value === undefined || it === String(value);
    this.#replace(this.#pairs.filter(([key, it]) => !(key === String(name) && fits(it))));
  }

  /** @param {string} name */
  getAll(name) {
    return this.#pairs.filter(([key]) => key === String(name)).map(([, value]) => value);
  }

  /** @param {string} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @type {(name: string, value?: unknown) => boolean} */
  has(name, value) {
    return this.getAll(name).some((it) => value === undefined || it === String(value));
  }

  sort() {
    this.#replace(this.#pairs.toSorted(([one], [other]) => +(one > other) - +(one < other)));
  }

  /** @param {(value: string, name: string, all: this) => void} visit */
  forEach(visit) {
    for (const [name, value] of this.#pairs) visit(value, name, this);
  }

  keys() {
    return this.#pairs.map(([name]) => name).values();
  }

  values() {
    return this.#pairs.map(([, value]) => value).values();
  }

  entries() {
    return this.#pairs.map((pair) => [...pair]).values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }

  toString() {
    return this.#pairs.map((pair) => pair.map(escaped).join("=")).join("&");
  }
}
