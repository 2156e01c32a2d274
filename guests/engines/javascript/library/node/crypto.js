// node:crypto: digests and random values.

import * as engine from "sideroom:engine";
import { joined, viewOf } from "../web/bytes.js";
import { crypto as webcrypto } from "../web/crypto.js";
import { asBuffer, inEncoding } from "./buffer.js";
import { plainName, toBytes } from "./internal/encodings.js";
import { codedError, standIns } from "./internal/errors.js";

export { webcrypto };
export const { getRandomValues, randomUUID, subtle } = webcrypto;
export const randomFillSync = getRandomValues;

export function getHashes() {
  return ["md5", "sha1", "sha256", "sha384", "sha512"];
}

/** @param {string} algorithm */
function digester(algorithm) {
  const name = plainName(algorithm);
  if (getHashes().includes(name)) return (/** @type {Uint8Array} */ it) => engine.digest(name, it);
  throw new Error(`the digest ${algorithm} is not supported; use one of ${getHashes().join(", ")}`);
}

class Hash {
  #finish;
  #chunks;

  /**
   * @param {(bytes: Uint8Array) => Uint8Array} finish
   * @param {Uint8Array[]} chunks
   */
  constructor(finish, chunks = []) {
    this.#finish = finish;
    this.#chunks = chunks;
  }

  /** @type {(data: unknown, encoding?: string) => this} */
  update(data, encoding) {
    this.#chunks.push(toBytes(data, encoding).slice());
    return this;
  }

  copy() {
    return new Hash(this.#finish, [...this.#chunks]);
  }

  /** @param {string} [encoding] */
  digest(encoding) {
    return inEncoding(this.#finish(joined(this.#chunks)), encoding);
  }
}

/** @param {string} algorithm */
export function createHash(algorithm) {
  return new Hash(digester(algorithm));
}

/** @type {(algorithm: string, data: unknown, encoding?: string) => unknown} */
export function hash(algorithm, data, encoding = "hex") {
  return createHash(algorithm).update(data).digest(encoding);
}

/**
 * As in RFC 2104.
 * @param {string} algorithm
 * @param {unknown} key
 */
export function createHmac(algorithm, key) {
  const [digest, secret] = [digester(algorithm), toBytes(key)];
  const block = new Uint8Array(/384|512/.test(algorithm) ? 128 : 64);
  block.set(secret.length > block.length ? digest(secret) : secret);
  /** @type {(pad: number, bytes: Uint8Array) => Uint8Array} */
  const keyed = (pad, bytes) => digest(joined([block.map((byte) => byte ^ pad), bytes]));
  return new Hash((message) => keyed(0x5c, keyed(0x36, message)));
}

/**
 * @param {number} size
 * @param {(error: null, bytes: Uint8Array) => void} [callback]
 */
export function randomBytes(size, callback) {
  const bytes = asBuffer(engine.randomBytes(size));
  return callback ? queueMicrotask(() => callback(null, bytes)) : bytes;
}

/** @type {(minOrMax: number, max?: number) => number} */
export function randomInt(minOrMax, max) {
  const [least, range] = max === undefined ? [0, minOrMax] : [minOrMax, max - minOrMax];
  if (!Number.isInteger(range) || range <= 0 || range > 2 ** 48) {
    throw codedError("ERR_OUT_OF_RANGE", "max must be above min, by at most 2^48", RangeError);
  }
  for (;;) {
    const drawn = engine.randomBytes(6).reduce((sum, byte) => sum * 256 + byte, 0);
    // The last, incomplete round would favour small results.
    if (drawn < 2 ** 48 - (2 ** 48 % range)) return least + (drawn % range);
  }
}

/** @type {(one: ArrayBufferView, other: ArrayBufferView) => boolean} */
export function timingSafeEqual(one, other) {
  const [left, right] = [viewOf(one), viewOf(other)];
  if (left.length !== right.length) {
    const message = "Input buffers must have the same byte length";
    throw codedError("ERR_CRYPTO_TIMING_SAFE_EQUAL_LENGTH", message, RangeError);
  }
  return left.reduce((differences, byte, at) => differences | (byte ^ (right[at] ?? 0)), 0) === 0;
}

export default {
  ...standIns(
    "crypto",
    "createCipheriv createDecipheriv createPrivateKey createPublicKey createSign",
  ),
  ...standIns("crypto", "createVerify generateKeyPairSync pbkdf2Sync scryptSync sign verify"),
  ...{ createHash, createHmac, getHashes, getRandomValues, hash, randomBytes, randomFillSync },
  ...{ randomInt, randomUUID, subtle, timingSafeEqual, webcrypto },
};
