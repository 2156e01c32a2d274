// Node's encodings, between text and bytes.

import { decode, encode } from "sideroom:engine";
import { fromCodeUnits, fromUtf16, viewOf } from "../../web/bytes.js";
import { codedError, wrongType } from "./errors.js";

/** @typedef {{ toBytes(text: string): Uint8Array, toText(bytes: Uint8Array): string }} Codec */

/** @param {string} text */
function codeUnits(text) {
  return Uint16Array.from({ length: text.length }, (_, at) => text.charCodeAt(at));
}

/**
 * Node takes either alphabet, and skips all else.
 * @param {string} text
 */
function fromBase64(text) {
  const digits = text
    .replace(/=.*|[^\w+/=-]/gs, "")
    .replaceAll("-", "+")
    .replaceAll("_", "/");
  return Uint8Array.fromBase64(digits.length % 4 === 1 ? digits.slice(0, -1) : digits);
}

/** @type {Codec} */
const utf8 = { toBytes: (text) => encode(text.toWellFormed()), toText: decode };
/** @type {Codec} */
const latin1 = { toBytes: (text) => new Uint8Array(codeUnits(text)), toText: fromCodeUnits };
/** @type {Codec} */
const utf16le = { toBytes: (text) => viewOf(codeUnits(text)), toText: fromUtf16 };

/** @type {Record<string, Codec>} */
const CODECS = {
  utf8,
  latin1,
  binary: latin1,
  utf16le,
  ucs2: utf16le,
  ascii: { ...latin1, toText: (bytes) => fromCodeUnits(bytes.map((byte) => byte & 0x7f)) },
  base64: { toBytes: fromBase64, toText: (bytes) => bytes.toBase64() },
  base64url: {
    toBytes: fromBase64,
    toText: (bytes) => bytes.toBase64({ alphabet: "base64url", omitPadding: true }),
  },
  hex: {
    toBytes(text) {
      const end = text.search(/[^\da-f]|$/i);
      return Uint8Array.fromHex(text.slice(0, end - (end % 2)));
    },
    toText: (bytes) => bytes.toHex(),
  },
};

/** @param {unknown} encoding */
export function plainName(encoding) {
  return String(encoding).toLowerCase().replace("-", "");
}

/** @param {unknown} encoding */
export function isEncoding(encoding) {
  return Object.hasOwn(CODECS, plainName(encoding));
}

/** @param {string | null} [encoding] */
export function codec(encoding) {
  const found = CODECS[plainName(encoding || "utf8")];
  if (!found) throw codedError("ERR_UNKNOWN_ENCODING", `Unknown encoding: ${encoding}`);
  return found;
}

/**
 * @param {unknown} data
 * @param {string | null} [encoding]
 */
export function toBytes(data, encoding) {
  if (typeof data === "string") return codec(encoding).toBytes(data);
  if (ArrayBuffer.isView(data) || data instanceof ArrayBuffer) return viewOf(data);
  throw wrongType("data", "string, Buffer or Uint8Array", data);
}
