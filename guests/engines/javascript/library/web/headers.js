// Headers.

/** @param {unknown} name */
function keyOf(name) {
  if (!/^[\w!#$%&'*+.^`|~-]+$/.test(`${name}`))
    throw new TypeError(`"${name}" is no header's name`);
  return `${name}`.toLowerCase();
}

/** @param {unknown} value */
function checked(value) {
  const text = String(value).trim();
  if (/[\r\n\0]/.test(text)) throw new TypeError("a header's value must be one line");
  return text;
}

export class Headers {
  /** @type {Map<string, string[]>} */
  #values = new Map();

  /** @param {any} [init] */
  constructor(init) {
    if (!init) return;
    const pairs = Symbol.iterator in init ? init : Object.entries(init);
    for (const [name, value] of pairs) this.append(name, value);
  }

  /** @type {(name: string, value: unknown) => void} */
  append(name, value) {
    this.#values.set(keyOf(name), [...(this.#values.get(keyOf(name)) ?? []), checked(value)]);
  }

  /** @type {(name: string, value: unknown) => void} */
  set(name, value) {
    this.#values.set(keyOf(name), [checked(value)]);
  }

  /** @param {string} name */
  get(name) {
    return this.#values.get(keyOf(name))?.join(", ") ?? null;
  }

  getSetCookie() {
    return [...(this.#values.get("set-cookie") ?? [])];
  }

  /** @param {string} name */
  has(name) {
    return this.#values.has(keyOf(name));
  }

  /** @param {string} name */
  delete(name) {
    this.#values.delete(keyOf(name));
  }

  /** @param {(value: string, name: string, all: this) => void} visit */
  forEach(visit) {
    for (const [name, value] of this) visit(value, name, this);
  }

  keys() {
    return [...this.#values.keys()].sort().values();
  }

  values() {
    return this.keys().map((name) => `${this.get(name)}`);
  }

  entries() {
    return this.keys().map((name) => /** @type {[string, string]} */ ([name, this.get(name)]));
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}
