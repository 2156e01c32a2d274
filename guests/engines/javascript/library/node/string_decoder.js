// node:string_decoder.

import { joined, unfinishedUtf8 } from "../web/bytes.js";
import { codec, plainName, toBytes } from "./internal/encodings.js";

/** @type {Record<string, number>} */
const GROUP_SIZES = { base64: 3, base64url: 3, utf16le: 2, ucs2: 2 };

export class StringDecoder {
  #codec;
  /** @type {Uint8Array} */
  #held = new Uint8Array();

  /** @param {string} [encoding] */
  constructor(encoding) {
    this.#codec = codec(encoding);
    this.encoding = plainName(encoding || "utf8");
  }

  /** @param {string | Uint8Array} chunk */
  write(chunk) {
    if (typeof chunk === "string") return chunk;
    const all = joined([this.#held, toBytes(chunk)]);
    const unfinished =
      this.encoding === "utf8"
        ? unfinishedUtf8(all)
        : all.length % (GROUP_SIZES[this.encoding] ?? 1);
    this.#held = all.slice(all.length - unfinished);
    return this.#codec.toText(all.subarray(0, all.length - unfinished));
  }

  /** @param {string | Uint8Array} [chunk] */
  end(chunk = "") {
    const text = this.write(chunk) + this.#codec.toText(this.#held);
    this.#held = new Uint8Array();
    return text;
  }
}

export default { StringDecoder };
