// The one theme. Its colours stand for Sideroom's tones, which each client draws its own way.

import { getKeybindings } from "../tui/keys.js";

/** @type {[number, RegExp][]} The terminal's colour, and the theme's names that get it. */
const COLOURS = [
  [31, /^(error|toolDiffRemoved)$/],
  [32, /^(success|toolDiffAdded|bashMode|syntaxString)$/],
  [33, /^(warning|mdHeading|syntaxNumber)$/],
  [36, /^(accent|borderAccent|customMessageLabel|md(Link|Code|ListBullet)|syntaxKeyword)$/],
  [90, /^(muted|dim|border|thinking|toolOutput|toolDiff|md(Link|Quote|Hr)|.*(Border|Comment)$)/],
];

/** @type {(on: number, off: number) => (text: string) => string} */
const attribute = (on, off) => (text) => `\x1b[${on}m${text}\x1b[${off}m`;

export class Theme {
  name = "sideroom";
  appearance = "dark";
  bold = attribute(1, 22);
  italic = attribute(3, 23);
  underline = attribute(4, 24);
  inverse = attribute(7, 27);
  strikethrough = attribute(9, 29);

  /** @type {(colour: string, text: string) => string} */
  fg = (colour, text) => `${this.getFgAnsi(colour)}${text}\x1b[39m`;

  /** @type {(colour: string, text: string) => string} */
  bg = (colour, text) => `${this.getBgAnsi(colour)}${text}\x1b[49m`;

  /** @param {string} colour */
  getFgAnsi(colour) {
    return `\x1b[${COLOURS.find(([, names]) => names.test(colour))?.[0] ?? 39}m`;
  }

  /**
   * Styled lines have no background. That of a selection is kept, and drawn as emphasis.
   * @param {string} colour
   */
  getBgAnsi(colour) {
    return colour === "selectedBg" ? "\x1b[46m" : "\x1b[49m";
  }

  /**
   * @param {string} text
   * @param {Record<string, any>} style
   */
  style(text, style) {
    const names = /** @type {const} */ (["bold", "italic", "inverse", "strikethrough"]);
    const styled = names.reduce((it, name) => (style[name] ? this[name](it) : it), text);
    return this.bg(style.bg, this.fg(style.dim ? "dim" : style.fg, styled));
  }

  getColorMode() {
    return "256color";
  }

  getThinkingBorderColor() {
    return this.fg.bind(this, "border");
  }

  getBashModeBorderColor() {
    return this.fg.bind(this, "bashMode");
  }
}

export const theme = new Theme();

/** @param {string} colour */
const paint = (colour) => (/** @type {string} */ text) => theme.fg(colour, text);

/** The theme needs no setting up. */
export function initTheme() {}

export function getMarkdownTheme() {
  const { bold, italic, strikethrough, underline } = theme;
  return {
    ...{ bold, italic, strikethrough, underline },
    heading: paint("mdHeading"),
    link: paint("mdLink"),
    linkUrl: paint("mdLinkUrl"),
    code: paint("mdCode"),
    codeBlock: paint("mdCodeBlock"),
    codeBlockBorder: paint("mdCodeBlockBorder"),
    quote: paint("mdQuote"),
    quoteBorder: paint("mdQuoteBorder"),
    hr: paint("mdHr"),
    listBullet: paint("mdListBullet"),
  };
}

export function getSelectListTheme() {
  const [accent, muted] = [paint("accent"), paint("muted")];
  const quiet = { description: muted, scrollInfo: muted, noMatch: muted };
  return { selectedPrefix: accent, selectedText: accent, ...quiet };
}

export function getSettingsListTheme() {
  /** @type {(usual: string) => (text: string, isSelected: boolean) => string} */
  const row = (usual) => (text, isSelected) => theme.fg(isSelected ? "accent" : usual, text);
  const quiet = { description: paint("dim"), hint: paint("dim") };
  return { label: row("text"), value: row("muted"), cursor: theme.fg("accent", "→ "), ...quiet };
}

/**
 * Gives the lines without colours.
 * @param {string} code
 */
export function highlightCode(code) {
  return code.split("\n");
}

/** @param {string} path */
export function getLanguageFromPath(path) {
  const known = `typescript:ts,tsx javascript:js,jsx,mjs,cjs python:py rust:rs ruby:rb bash:sh
    markdown:md yaml:yml kotlin:kt csharp:cs c:h cpp:cc,hpp go java json toml html css sql xml`;
  const extension = path.split(".").at(-1)?.toLowerCase() ?? "";
  const languages = known.split(/\s+/).map((it) => it.split(/[:,]/));
  return languages.find((names) => names.includes(extension))?.[0];
}

/** @param {string} diff */
export function renderDiff(diff) {
  /** @type {Record<string, string>} */
  const colours = { "+": "toolDiffAdded", "-": "toolDiffRemoved" };
  return diff.replace(/^.+$/gm, (line) => theme.fg(colours[line.charAt(0)] ?? "dim", line));
}

/** @param {string} binding */
export function keyText(binding) {
  return getKeybindings().getKeys(binding).join("/");
}

/** @type {(key: string, description: string) => string} */
export const rawKeyHint = (key, description) => theme.fg("dim", `${key} ${description}`);

/** @type {(binding: string, description: string) => string} */
export const keyHint = (binding, description) => rawKeyHint(keyText(binding), description);
