// FormData, and its form as a body.

import { randomBytes } from "sideroom:engine";
import { Blob, File } from "./blob.js";

/** @typedef {[name: string, value: string | File]} Field */

/** @type {(name: string, value: unknown, fileName?: string) => Field} */
function field(name, value, fileName) {
  if (!(value instanceof Blob)) return [String(name), String(value)];
  const known = fileName ?? (value instanceof File ? value.name : "blob");
  return [String(name), new File([value], known, { type: value.type })];
}

export class FormData {
  /** @type {Field[]} */
  #fields = [];

  /** @param {Parameters<typeof field>} given */
  append(...given) {
    this.#fields.push(field(...given));
  }

  /** @param {Parameters<typeof field>} given */
  set(...given) {
    const first = this.#fields.findIndex(([name]) => name === given[0]);
    this.delete(given[0]);
    this.#fields.splice(first < 0 ? this.#fields.length : first, 0, field(...given));
  }

  /** @param {string} name */
  delete(name) {
    this.#fields = this.#fields.filter(([key]) => key !== name);
  }

  /** @param {string} name */
  getAll(name) {
    return this.#fields.filter(([key]) => key === name).map(([, value]) => value);
  }

  /** @param {string} name */
  get(name) {
    return this.getAll(name)[0] ?? null;
  }

  /** @param {string} name */
  has(name) {
    return this.get(name) !== null;
  }

  /** @param {(value: string | File, name: string, all: this) => void} visit */
  forEach(visit) {
    for (const [name, value] of this) visit(value, name, this);
  }

  keys() {
    return this.entries().map(([name]) => name);
  }

  values() {
    return this.entries().map(([, value]) => value);
  }

  entries() {
    return this.#fields.values();
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}

/** @param {FormData} form */
export function multipart(form) {
  const boundary = `----${randomBytes(16).toHex()}`;
  const quoted = (/** @type {string} */ it) => `"${it.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts = [...form].flatMap(([name, value]) => {
    const head = `--${boundary}\r\nContent-Disposition: form-data; name=${quoted(name)}`;
    if (typeof value === "string") return [`${head}\r\n\r\n`, value, "\r\n"];
    const type = value.type.replace(/[\r\n]/g, "") || "application/octet-stream";
    return [
      `${head}; filename=${quoted(value.name)}\r\nContent-Type: ${type}\r\n\r\n`,
      value,
      "\r\n",
    ];
  });
  const type = `multipart/form-data; boundary=${boundary}`;
  return new Blob([...parts, `--${boundary}--\r\n`], { type });
}
