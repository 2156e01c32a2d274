// node:buffer.

import { joined, viewOf } from "../web/bytes.js";
import { codec, isEncoding, toBytes } from "./internal/encodings.js";
import { wrongType } from "./internal/errors.js";

/** @type {new (...parameters: any[]) => Uint8Array & Record<string, any>} */
const Bytes = /** @type {any} */ (Uint8Array);

/**
 * A Buffer over the same memory.
 * @param {Uint8Array} bytes
 */
export function asBuffer(bytes) {
  return new Buffer(bytes.buffer, bytes.byteOffset, bytes.length);
}

/**
 * Text if there is an encoding, as many of Node's functions give.
 * @param {Uint8Array} bytes
 * @param {string | null} [encoding]
 * @returns {any}
 */
export function inEncoding(bytes, encoding) {
  return encoding && encoding !== "buffer" ? codec(encoding).toText(bytes) : asBuffer(bytes);
}

export class Buffer extends Bytes {
  /** @type {(value: any, encodingOrOffset?: any, length?: number) => Buffer} */
  static from = (value, encodingOrOffset, length) => {
    if (typeof value === "string") return asBuffer(toBytes(value, encodingOrOffset));
    if (value instanceof ArrayBuffer) return new Buffer(value, encodingOrOffset, length);
    if (value?.type === "Buffer") return new Buffer(value.data);
    if (typeof value === "object" && value && "length" in value) return new Buffer(value);
    throw wrongType("first", "string, Buffer, ArrayBuffer or Array", value);
  };

  /** @type {(size: number, fill?: unknown, encoding?: string) => Buffer} */
  static alloc = (size, fill = 0, encoding) => new Buffer(size).fill(fill, 0, size, encoding);
  static allocUnsafe = Buffer.alloc;
  static allocUnsafeSlow = Buffer.alloc;
  static isBuffer = (/** @type {unknown} */ value) => value instanceof Buffer;
  static isEncoding = isEncoding;

  /** @type {(data: unknown, encoding?: string) => number} */
  static byteLength = (data, encoding) => toBytes(data, encoding).length;

  /** @type {(chunks: Uint8Array[], length?: number) => Buffer} */
  static concat = (chunks, length) => {
    const whole = joined(chunks.map(viewOf));
    if (length === undefined) return asBuffer(whole);
    const sized = new Buffer(length);
    sized.set(whole.subarray(0, length));
    return sized;
  };

  /** @type {(one: Uint8Array, other: Uint8Array) => number} */
  static compare = (one, other) => {
    const at = one.findIndex((byte, index) => byte !== other[index]);
    return Math.sign(at < 0 ? one.length - other.length : (one[at] ?? 0) - (other[at] ?? -1));
  };

  toString(encoding = "utf8", start = 0, end = this.length) {
    return codec(encoding).toText(viewOf(this).subarray(Math.max(start, 0), end));
  }

  toJSON() {
    return { type: "Buffer", data: [...this] };
  }

  /** @param {Uint8Array} other */
  equals(other) {
    return this.compare(other) === 0;
  }

  /** @param {Uint8Array} other */
  compare(other) {
    return Buffer.compare(this, other);
  }

  /** @returns {any} Over the same memory, unlike a Uint8Array's. */
  slice(start = 0, end = this.length) {
    return this.subarray(start, end);
  }

  /** @param {Uint8Array} target */
  copy(target, targetStart = 0, start = 0, end = this.length) {
    const part = this.subarray(start, Math.min(end, start + target.length - targetStart));
    target.set(part, targetStart);
    return part.length;
  }

  /** @type {(text: string, ...offsetLengthEncoding: any[]) => number} */
  write(text, ...rest) {
    const encoding = rest.find((it) => typeof it === "string");
    const [offset = 0, length = this.length] = rest.filter((it) => typeof it === "number");
    return Buffer.from(text, encoding).copy(this, offset, 0, length);
  }

  /** @type {(value: any, ...startEndEncoding: any[]) => this} */
  fill(value, ...rest) {
    const [start = 0, end = this.length] = rest.filter((it) => typeof it === "number");
    if (typeof value === "number") return super.fill(value, start, end);
    const pattern = toBytes(
      value,
      rest.find((it) => typeof it === "string"),
    );
    for (let at = start; at < end; at++) this[at] = pattern[(at - start) % pattern.length] ?? 0;
    return this;
  }

  /** @type {(value: any, from?: number, encoding?: string) => number} */
  indexOf(value, from = 0, encoding) {
    if (typeof value === "number") return super.indexOf(value, from);
    const wanted = toBytes(value, encoding);
    if (wanted[0] === undefined) return Math.min(from, this.length);
    let at = super.indexOf(wanted[0], from);
    while (at >= 0 && !wanted.every((byte, index) => byte === this[at + index])) {
      at = super.indexOf(wanted[0], at + 1);
    }
    return at;
  }

  /** @type {(value: any, from?: number, encoding?: string) => number} */
  lastIndexOf(value, from = this.length, encoding) {
    if (typeof value === "number") return super.lastIndexOf(value, from);
    const wanted = codec("latin1").toText(toBytes(value, encoding));
    return this.toString("latin1").lastIndexOf(wanted, from < 0 ? this.length + from : from);
  }

  /** @type {(value: any, from?: number, encoding?: string) => boolean} */
  includes(value, from, encoding) {
    return this.indexOf(value, from, encoding) >= 0;
  }

  [Symbol.for("nodejs.util.inspect.custom")]() {
    const more = this.length > 50 ? ` ... ${this.length - 50} more bytes` : "";
    return `<Buffer ${this.toString("hex", 0, 50).replace(/..\B/g, "$& ")}${more}>`;
  }
}

/** From Node's names for numbers to DataView's, and their widths. */
const NUMBERS = {
  ...{ Int8: ["Int8", 1], UInt8: ["Uint8", 1], Int16: ["Int16", 2], UInt16: ["Uint16", 2] },
  ...{ Int32: ["Int32", 4], UInt32: ["Uint32", 4], Float: ["Float32", 4], Double: ["Float64", 8] },
  ...{ BigInt64: ["BigInt64", 8], BigUInt64: ["BigUint64", 8] },
};

/** @type {(bytes: Uint8Array) => any} */
const numbersIn = (bytes) => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

for (const [name, [type, width]] of Object.entries(NUMBERS)) {
  for (const order of width === 1 ? [""] : ["LE", "BE"]) {
    for (const spelling of [name, name.replace("UInt", "Uint")]) {
      Buffer.prototype[`read${spelling}${order}`] = function (offset = 0) {
        return numbersIn(this)[`get${type}`](offset, order === "LE");
      };
      Buffer.prototype[`write${spelling}${order}`] = function (value = 0, offset = 0) {
        numbersIn(this)[`set${type}`](offset, value, order === "LE");
        return offset + Number(width);
      };
    }
  }
}

export const kMaxLength = 2 ** 31 - 1;
export const constants = { MAX_LENGTH: kMaxLength, MAX_STRING_LENGTH: 2 ** 30 - 1 };
export const { atob, btoa } = globalThis;

/** @param {Uint8Array} bytes */
export function isUtf8(bytes) {
  return Buffer.from(codec().toText(bytes)).equals(bytes);
}

export default { Buffer, atob, btoa, constants, isUtf8, kMaxLength };
