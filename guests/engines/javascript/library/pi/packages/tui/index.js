// pi-tui. A component renders to lines with ANSI styles, which ../../ui turns into Sideroom's nodes.

import { lazily } from "../lazy.js";

export * from "./keys.js";

export const { Box, Container, Image, MouseRegion, Spacer, Text, TruncatedText } =
  lazily("tui/layout.js");
export const { CancellableLoader, Loader } = lazily("tui/loader.js");
export const { Editor, Input } = lazily("tui/editor.js");
export const { Markdown } = lazily("tui/markdown.js");
export const { SelectList, SettingsList } = lazily("tui/lists.js");
export const { fuzzyFilter, fuzzyMatch } = lazily("tui/fuzzy.js");
export const {
  replaceControlCharacters,
  sliceByColumn,
  stripTerminalSequences,
  truncateToWidth,
  visibleWidth,
  wrapTextWithAnsi,
} = lazily("tui/width.js");

/** Marks where a component takes text. It has no width. */
export const CURSOR_MARKER = "\x1b_cursor\x07";

export const renderFakeCursor = (text = " ") => `\x1b[7m${text}\x1b[27m`;

/** @param {object | null} component */
export const isFocusable = (component) => component !== null && "focused" in component;

export const getCapabilities = () => ({ images: null, trueColor: false, hyperlinks: false });

/**
 * Styled lines have no links, so only the text stays.
 * @param {string} text
 */
export const hyperlink = (text) => text;
