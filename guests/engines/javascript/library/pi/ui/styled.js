// Turns lines with ANSI styles into Sideroom's spans. Every other sequence is dropped.

/** @import { Node, Span, Tone } from "../../sdk/view.js" */

import { SEQUENCES, stripTerminalSequences } from "../packages/tui/width.js";

/** @type {Tone[]} The terminal's eight colours, and then bright black. */
const TONES = [
  "normal",
  "danger",
  "success",
  "warning",
  "primary",
  "primary",
  "primary",
  "normal",
  "muted",
];

/** @param {number[]} channels */
function toneOfRgb([red = 0, green = 0, blue = 0]) {
  const top = Math.max(red, green, blue);
  if (top - Math.min(red, green, blue) < 40) return top > 200 ? "normal" : "muted";
  if (blue > top * 0.85) return "primary";
  if (green > red * 1.15) return "success";
  return green > red * 0.6 && green > blue ? "warning" : "danger";
}

/** @param {number} index One of 256. */
function toneOfIndex(index) {
  if (index < 16) return TONES[index > 8 ? index - 8 : index];
  if (index >= 232) return index > 251 ? "normal" : "muted";
  return toneOfRgb([36, 6, 1].map((step) => (Math.floor((index - 16) / step) % 6) * 51));
}

/** @type {Record<number, Record<string, boolean>>} */
const ATTRIBUTES = {
  1: { bold: true },
  2: { isDim: true },
  3: { italic: true },
  7: { isInverse: true },
  9: { struck: true },
  22: { bold: false, isDim: false },
  23: { italic: false },
  27: { isInverse: false },
  29: { struck: false },
  46: { isSelected: true },
  49: { isSelected: false },
};

/** @type {(before: Record<string, any>, codes: number[]) => Record<string, any>} */
function restyle(before, codes) {
  let style = { ...before };
  for (let code = codes.shift(); code !== undefined; code = codes.shift()) {
    if (code === 0) style = {};
    else if (code === 38 || code === 48) {
      const isIndexed = codes.shift() === 5;
      const tone = isIndexed ? toneOfIndex(codes.shift() ?? 7) : toneOfRgb(codes.splice(0, 3));
      if (code === 38) style.tone = tone;
    } else if (code === 39) style.tone = undefined;
    else if (code >= 30 && code <= 37) style.tone = toneOfIndex(code - 30);
    else if (code >= 90 && code <= 97) style.tone = toneOfIndex(code - 82);
    else Object.assign(style, ATTRIBUTES[code]);
  }
  return style;
}

/** @param {string} text */
export function plain(text) {
  return stripTerminalSequences(text).replace(/[^\P{Cc}\n\t]/gu, "");
}

/**
 * @param {string} line
 * @returns {Span[]} Without the spaces that pad it to a terminal's width.
 */
export function spansOf(line) {
  /** @type {Record<string, any>} */
  let style = {};
  let room = plain(line).trimEnd().length;
  const spans = [];
  for (const [at, piece] of line.split(SEQUENCES).entries()) {
    if (at % 2 && piece.endsWith("m")) {
      style = restyle(style, piece.slice(2, -1).split(/[;:]/).map(Number));
    }
    const text = plain(piece).slice(0, room);
    if (!text) continue;
    room -= text.length;
    const stands = style.isInverse || style.isSelected;
    const tone = stands ? "primary" : (style.tone ?? (style.isDim ? "muted" : undefined));
    spans.push({
      text,
      tone,
      bold: stands || style.bold,
      italic: style.italic,
      struck: style.struck,
    });
  }
  return spans;
}

/** Keeps a drawing well within the host's default for the nodes of a view. */
const MOST_SPANS = 2000;

/**
 * One node of styled lines, or none if all are blank.
 * @param {readonly string[]} lines
 * @returns {Node[]}
 */
export function nodesOf(lines) {
  const rows = [];
  let room = MOST_SPANS;
  for (const line of lines.flatMap((it) => it.split("\n"))) {
    // Columns that are lined up by spaces or drawn with boxes need a font of fixed width.
    const code = /\S {2,}\S|[\u2500-\u259f]/.test(plain(line)) || undefined;
    const spans = spansOf(line).map((span) => ({ ...span, code }));
    room -= spans.length + 1;
    if (room < 0) {
      rows.push([{ text: "…" }]);
      break;
    }
    if (spans.length > 0 || rows.length > 0) rows.push(spans);
  }
  while (rows.at(-1)?.length === 0) rows.pop();
  return rows.length > 0 ? [{ type: "lines", lines: rows }] : [];
}
