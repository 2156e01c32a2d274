// Cuts a tool's output down to size.

import { decode, encode } from "sideroom:engine";
import { DEFAULT_MAX_BYTES, DEFAULT_MAX_LINES } from "./index.js";

/** @typedef {{ maxLines?: number, maxBytes?: number }} Limits */

/** @param {string} text */
const sizeOf = (text) => encode(text).length;

/** @param {number} bytes */
export function formatSize(bytes) {
  if (bytes < 1024) return `${bytes}B`;
  const kilobytes = bytes / 1024;
  return kilobytes < 1024 ? `${kilobytes.toFixed(1)}KB` : `${(kilobytes / 1024).toFixed(1)}MB`;
}

/**
 * @param {string} text
 * @param {"head" | "tail"} end The end that is kept.
 * @param {Limits} limits
 */
function truncate(text, end, { maxLines = DEFAULT_MAX_LINES, maxBytes = DEFAULT_MAX_BYTES }) {
  const lines = text ? text.replace(/\n$/, "").split("\n") : [];
  const totalBytes = sizeOf(text);
  const truncated = lines.length > maxLines || totalBytes > maxBytes;
  const kept = [];
  let room = maxBytes + 1;
  for (const line of end === "head" ? lines : lines.toReversed()) {
    room -= sizeOf(line) + 1;
    if (room < 0 || kept.length === maxLines) break;
    kept.push(line);
  }
  const limit = kept.length === maxLines ? "lines" : "bytes";
  const noLineFits = truncated && limit === "bytes" && kept.length === 0;
  if (end === "tail") kept.reverse();
  if (end === "tail" && noLineFits) {
    kept.push(decode(encode(lines.at(-1) ?? "").slice(-maxBytes)).replace(/^\ufffd+/, ""));
  }
  const content = truncated ? kept.join("\n") : text;
  return {
    content,
    truncated,
    truncatedBy: truncated ? limit : null,
    totalLines: lines.length,
    totalBytes,
    outputLines: kept.length,
    outputBytes: sizeOf(content),
    lastLinePartial: noLineFits && end === "tail",
    firstLineExceedsLimit: noLineFits && end === "head",
    maxLines,
    maxBytes,
  };
}

export const truncateHead = (/** @type {string} */ text, limits = {}) =>
  truncate(text, "head", limits);

export const truncateTail = (/** @type {string} */ text, limits = {}) =>
  truncate(text, "tail", limits);

/** @param {string} line */
export function truncateLine(line, most = 500) {
  const wasTruncated = line.length > most;
  return { text: wasTruncated ? `${line.slice(0, most)}... [truncated]` : line, wasTruncated };
}

/** @type {(offset: unknown, limit: unknown) => string} */
export function formatReadLineRange(offset, limit) {
  const [first, count] = [Number(offset ?? 1), Number(limit ?? 0)];
  if ((offset ?? limit ?? null) === null || !Number.isFinite(first + count)) return "";
  return count ? `:${first}-${first + count - 1}` : `:${first}`;
}
