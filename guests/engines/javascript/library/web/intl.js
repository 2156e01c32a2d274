// As much of Intl as text and counts need. Every locale is treated as English.

import { standIns } from "../node/internal/errors.js";

const EMOJI = String.raw`\p{Extended_Pictographic}[\p{M}\p{Emoji_Modifier}\u{e0020}-\u{e007f}]*`;
const PATTERNS = {
  grapheme: String.raw`\r\n|\p{Cc}|\p{RI}{2}|${EMOJI}(?:\u200d${EMOJI})*|[^][\p{M}\u200d]*`,
  word: String.raw`[\p{L}\p{N}\p{M}_]+(?:['’.][\p{L}\p{N}]+)*| +|\r\n|${EMOJI}(?:\u200d${EMOJI})*|[^]`,
  sentence: String.raw`[^]+?(?:[.!?]+\s+|\n|$)`,
};

class Segmenter {
  #granularity;
  /** @type {RegExp | undefined} */
  #pattern;

  /**
   * @param {unknown} [_locale]
   * @param {{ granularity?: keyof typeof PATTERNS }} [options]
   */
  constructor(_locale, { granularity = "grapheme" } = {}) {
    this.#granularity = granularity;
  }

  /** @param {string} input */
  segment(input) {
    // Compiled late, since packages make a segmenter at their top level.
    this.#pattern ??= new RegExp(PATTERNS[this.#granularity], "gu");
    const [pattern, hasWords] = [this.#pattern, this.#granularity === "word"];
    function* segments() {
      for (const { 0: segment, index } of input.matchAll(pattern)) {
        const kind = hasWords ? { isWordLike: /[\p{L}\p{N}]/u.test(segment) } : {};
        yield { segment, index, input, ...kind };
      }
    }
    const containing = (at = 0) => segments().find((it) => at < it.index + it.segment.length);
    return { [Symbol.iterator]: segments, containing };
  }
}

/** @type {Record<string, string>} */
const CURRENCIES = { USD: "$", EUR: "€", GBP: "£" };

class NumberFormat {
  /**
   * @param {unknown} [_locale]
   * @param {Intl.NumberFormatOptions} [options]
   */
  constructor(_locale, options = {}) {
    this.format = (/** @type {number | bigint} */ value) => formatNumber(Number(value), options);
  }
}

/**
 * @param {number} value
 * @param {Intl.NumberFormatOptions} options
 */
function formatNumber(value, { style, currency = "", notation, useGrouping = true, ...digits }) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞");
  let size = Math.abs(value) * (style === "percent" ? 100 : 1);
  let [least, most] = style === "currency" ? [2, 2] : style === "percent" ? [0, 0] : [0, 3];
  let thousands = 0;
  if (notation === "compact") {
    for (; size >= 999.5 && thousands < 4; thousands++) size /= 1000;
    [least, most] = [0, size < 10 ? 1 : 0];
  }
  most = digits.maximumFractionDigits ?? Math.max(most, digits.minimumFractionDigits ?? 0);
  least = digits.minimumFractionDigits ?? Math.min(least, most);
  const [whole = "", fraction = ""] = size.toFixed(most).split(".");
  const decimals = fraction.replace(/0+$/, "").padEnd(least, "0");
  return [
    value < 0 ? "-" : "",
    style === "currency" ? (CURRENCIES[currency] ?? `${currency}\u00a0`) : "",
    useGrouping ? whole.replace(/\B(?=(\d{3})+$)/g, ",") : whole,
    decimals && `.${decimals}`,
    ["", "K", "M", "B", "T"][thousands],
    style === "percent" ? "%" : "",
  ].join("");
}

const basics = {
  ...standIns("Intl", "Collator DateTimeFormat ListFormat Locale PluralRules RelativeTimeFormat"),
  NumberFormat,
  Segmenter,
};

export { basics as Intl };
