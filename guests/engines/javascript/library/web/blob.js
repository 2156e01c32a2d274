// Blob and File.

import { decode, encode } from "sideroom:engine";
import { joined, viewOf } from "./bytes.js";
import { ReadableStream } from "./streams.js";

/**
 * The bytes of a part of a Blob, or of a body.
 * @type {(part: unknown) => Uint8Array}
 */
export let bytesOf;

export class Blob {
  #bytes;

  static {
    bytesOf = (part) => {
      if (part instanceof Blob) return part.#bytes;
      if (part instanceof ArrayBuffer || ArrayBuffer.isView(part)) return viewOf(part);
      return encode(String(part).toWellFormed());
    };
  }

  /** @param {Iterable<unknown>} parts */
  constructor(parts = [], { type = "" } = {}) {
    this.#bytes = joined([...parts].map(bytesOf));
    this.size = this.#bytes.length;
    this.type = type.toLowerCase();
  }

  slice(start = 0, end = this.size, type = "") {
    return new Blob([this.#bytes.subarray(start, end)], { type });
  }

  async bytes() {
    return this.#bytes.slice();
  }

  async arrayBuffer() {
    return this.#bytes.slice().buffer;
  }

  async text() {
    return decode(this.#bytes);
  }

  stream() {
    return ReadableStream.from([this.#bytes.slice()]);
  }
}

export class File extends Blob {
  /**
   * @param {Iterable<unknown>} parts
   * @param {string} name
   */
  constructor(parts, name, { type = "", lastModified = Date.now() } = {}) {
    super(parts, { type });
    this.name = name;
    this.lastModified = lastModified;
  }
}
