// Reads what a component draws: its text, and the rows, field and keys that the user can work with.

/** @import { Component } from "../packages/tui/layout.js" */

import { watch } from "../packages/tui/controls.js";
import { CURSOR_MARKER } from "../packages/tui/index.js";
import { plain } from "./styled.js";
import { COLUMNS } from "./terminal.js";

const CURSOR = /^(\s*[>→❯›▶▸►➤] +)\S/;
const BORDER = /^[\s\u2500-\u257f]+$/;

/** @param {string} line */
const unframed = (line) =>
  plain(line)
    .replace(/^\s*[│┃║]|[│┃║]\s*$/g, "")
    .trimEnd();

/**
 * The rows of a list that the extension draws by itself: the line with a cursor, and those around it
 * whose text starts in the same column. A line that starts further in describes the row above it.
 * @param {string[]} lines
 */
function drawnRows(lines) {
  const cursor = lines.findIndex((line) => CURSOR.test(line));
  const column = CURSOR.exec(lines[cursor] ?? "")?.[1]?.length ?? 0;
  /** @param {number} at */
  const indent = (at) => (at === cursor ? column : (lines[at] ?? "").search(/\S/));
  if (cursor < 0) return { labels: [], current: -1, first: 0, end: 0 };
  let [first, end] = [cursor, cursor];
  while (indent(first - 1) >= column) first--;
  while (indent(first) > column) first++;
  while (indent(end) >= column) end++;
  /** @type {string[]} */
  const labels = [];
  let current = 0;
  for (let at = first; at < end; at++) {
    const text = `${lines[at]}`.slice(column).trim();
    if (at === cursor) current = labels.length;
    labels.push(indent(at) === column ? text : `${labels.pop()} — ${text}`);
  }
  return { labels, current, first, end };
}

/** @param {Component} component */
export function readScreen(component) {
  const { lines: styled, controls } = watch(() => component.render(COLUMNS));
  const list = controls.findLast((control) => control.kind === "list");
  const field = controls.findLast((control) => control.kind === "field");
  const takesText = Boolean(field) || styled.some((line) => line.includes(CURSOR_MARKER));
  const listed = (list?.lines ?? []).map((line) => plain(line).trim());
  const lines = styled.map(unframed).filter((line) => !line || !listed.includes(line.trim()));
  // A field's prompt looks like a cursor.
  const drawn = drawnRows(
    list ? [] : lines.map((it) => (takesText && /^\s*>$/.test(it) ? "" : it)),
  );
  if (!takesText) lines.splice(drawn.first, drawn.end - drawn.first);
  const text = lines.filter((line) => !BORDER.test(line)).join("\n");
  return {
    styled,
    text: text
      .replace(/^ /gm, "")
      .replace(/\n{3,}/g, "\n\n")
      .trim(),
    rows: list?.labels ?? drawn.labels,
    currentRow: drawn.current,
    list,
    field,
    takesText,
    isLoading: controls.some((control) => control.kind === "loader"),
  };
}
