// TextEncoder and TextDecoder.

import { decode, encode } from "sideroom:engine";
import { fromCodeUnits, fromUtf16, joined, unfinishedUtf8, viewOf } from "./bytes.js";

export class TextEncoder {
  get encoding() {
    return "utf-8";
  }

  encode(text = "") {
    return encode(String(text).toWellFormed());
  }

  /**
   * @param {string} text
   * @param {Uint8Array} target
   */
  encodeInto(text, target) {
    const most = this.encode(text).subarray(0, target.length);
    const whole = most.subarray(0, most.length - unfinishedUtf8(most));
    target.set(whole);
    return { read: decode(whole).length, written: whole.length };
  }
}

/** Where windows-1252, which the web means by latin1, has letters for control codes. */
const FROM_0X80 = "€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";

/** @type {{ name: string, labels: RegExp, read(bytes: Uint8Array): string, unfinished(bytes: Uint8Array): number }[]} */
const ENCODINGS = [
  { name: "utf-8", labels: /^utf-?8$/, read: decode, unfinished: unfinishedUtf8 },
  { name: "utf-16le", labels: /^utf-16(le)?$/, read: fromUtf16, unfinished: (it) => it.length % 2 },
  {
    name: "windows-1252",
    labels: /^(latin1|iso-8859-1|(us-)?ascii|windows-1252)$/,
    read: (bytes) =>
      fromCodeUnits(bytes).replace(/[\x80-\x9f]/g, (it) =>
        FROM_0X80.charAt(it.charCodeAt(0) - 128),
      ),
    unfinished: () => 0,
  },
];

export class TextDecoder {
  #encoding;
  /** @type {Uint8Array} */
  #held = new Uint8Array();
  #isAtStart = true;

  constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
    const encoding = ENCODINGS.find((it) => it.labels.test(label.trim().toLowerCase()));
    if (!encoding) {
      throw new RangeError(`"${label}" is not supported; use utf-8, utf-16le or latin1`);
    }
    this.#encoding = encoding;
    this.encoding = encoding.name;
    this.fatal = fatal;
    this.ignoreBOM = ignoreBOM;
  }

  /** @param {ArrayBuffer | ArrayBufferView} [input] */
  decode(input = new Uint8Array(), { stream = false } = {}) {
    const all = this.#held.length > 0 ? joined([this.#held, viewOf(input)]) : viewOf(input);
    const bytes = all.subarray(0, all.length - (stream ? this.#encoding.unfinished(all) : 0));
    this.#held = all.slice(bytes.length);
    const text = this.#encoding.read(bytes);
    if (this.fatal && this.encoding === "utf-8" && text.includes("\uFFFD")) {
      const again = encode(text);
      if (again.length !== bytes.length || again.some((byte, at) => byte !== bytes[at])) {
        throw new TypeError("The encoded data was not valid for encoding utf-8");
      }
    }
    const hasMark = this.#isAtStart && !this.ignoreBOM && text.startsWith("\uFEFF");
    this.#isAtStart = !stream || (this.#isAtStart && text === "");
    return hasMark ? text.slice(1) : text;
  }
}
