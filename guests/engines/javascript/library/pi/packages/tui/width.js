// Measures, cuts and wraps text with ANSI styles, by the columns that it takes in a terminal.

const [ESC, BELL] = ["\x1b", "\x07"];
const SEQUENCE = `${ESC}(?:\\[[0-?]*[ -/]*[@-~]|[\\]_P][^${BELL}${ESC}]*(?:${BELL}|${ESC}\\\\))`;

/** Finds escape sequences. As a separator, it keeps them. */
export const SEQUENCES = new RegExp(`(${SEQUENCE})`, "g");

const CLUSTERS = /\p{RI}{2}|.(?:\p{M}|\p{Emoji_Modifier}|\u200d.)*/gsu;
const WIDE =
  /^[\p{Emoji_Presentation}\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6\u{20000}-\u{3fffd}]|\ufe0f/u;
const RESET = `${ESC}[0m`;

/** @param {string} text */
export const stripTerminalSequences = (text) => text.replace(SEQUENCES, "");

/** @param {string} text */
export const replaceControlCharacters = (text) => text.replace(/[^\P{Cc}\n\t]/gu, "\ufffd");

/** @param {string} cluster */
function columnsOf(cluster) {
  if (cluster === "\t") return 3;
  if (/^[\p{Cc}\p{Cf}\p{M}]/u.test(cluster)) return 0;
  return WIDE.test(cluster) ? 2 : 1;
}

/**
 * The sequences and the characters of a text, each with its width.
 * @param {string} text
 * @returns {[string, number][]}
 */
function cells(text) {
  return text.split(SEQUENCES).flatMap((piece, at) => {
    if (at % 2) return [[piece, 0]];
    return (piece.match(CLUSTERS) ?? []).map((it) => [it, columnsOf(it)]);
  });
}

/** @param {string} text */
export function visibleWidth(text) {
  const plain = stripTerminalSequences(text);
  if (/^[ -~─]*$/.test(plain)) return plain.length;
  return cells(plain).reduce((sum, [, columns]) => sum + columns, 0);
}

/** @type {(text: string, width: number) => string} */
export const padToWidth = (text, width) =>
  text + " ".repeat(Math.max(0, width - visibleWidth(text)));

/** @type {(line: string, start: number, length: number) => string} */
export function sliceByColumn(line, start, length) {
  let [kept, column] = ["", 0];
  for (const [cell, columns] of cells(line)) {
    if (column + columns > start + length) break;
    if (column >= start || cell.startsWith(ESC)) kept += cell;
    column += columns;
  }
  return kept;
}

/**
 * @param {string} text
 * @param {number} width
 */
export function truncateToWidth(text, width, ellipsis = "...", pads = false) {
  let kept = text;
  if (visibleWidth(text) > width) {
    const mark = sliceByColumn(ellipsis, 0, width);
    kept = sliceByColumn(text, 0, width - visibleWidth(mark));
    kept += (kept.includes(ESC) ? RESET : "") + mark;
  }
  return pads ? padToWidth(kept, width) : kept;
}

/** @type {(line: string, width: number) => string[]} */
function wrapLine(line, width) {
  if (visibleWidth(line) <= width) return [line];
  const rows = [];
  let [row, used] = ["", 0];
  for (const word of line.split(/( +)/)) {
    const columns = visibleWidth(word);
    const isGap = word.startsWith(" ");
    const parts = columns > width && !isGap ? cells(word) : [[word, columns]];
    for (const [part, size] of /** @type {[string, number][]} */ (parts)) {
      if (used + size > width && used > 0) {
        rows.push(row.trimEnd());
        [row, used] = ["", 0];
      }
      if (isGap && used === 0 && (rows.length > 0 || size > width)) continue;
      row += part;
      used += size;
    }
  }
  return row ? [...rows, row] : rows;
}

/** Sequences that set the same attribute replace each other. */
const ATTRIBUTES = [/^(3\d|9\d)\b/, /^(4\d|10\d)\b/, /^(1|2|22)$/, /^2?3$/, /^2?[47]$/, /^2?9$/];

/**
 * Each line starts with the styles that are on where it begins.
 * @param {string} text
 * @param {number} width
 */
export function wrapTextWithAnsi(text, width) {
  const styles = new Map();
  const rows = text.split(/\r?\n/).flatMap((line) => wrapLine(line, Math.max(1, width)));
  return rows.map((row) => {
    const styled = [...styles.values()].join("") + row;
    for (const sequence of row.match(SEQUENCES) ?? []) {
      if (!sequence.endsWith("m")) continue;
      const code = sequence.slice(2, -1);
      const attribute = ATTRIBUTES.find((it) => it.test(code)) ?? code;
      styles.delete(attribute);
      if (/^0?$/.test(code)) styles.clear();
      else if (!/^(2\d|39|49)$/.test(code)) styles.set(attribute, sequence);
    }
    return styles.size > 0 ? styled + RESET : styled;
  });
}
