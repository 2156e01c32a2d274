// Markdown as styled lines: headings, lists, quotes, code and emphasis. A table stays as it is written.

import { framed, Text } from "./layout.js";
import { visibleWidth, wrapTextWithAnsi } from "./width.js";

const INLINE =
  /\\([!-/:-@[-`{-~])|(`+)(.+?)\2|\*\*(.+?)\*\*|~~(.+?)~~|\*(?=\S)(.+?)\*|\b_(.+?)_\b|\[([^\]]+)\]\(([^)\s]+)\)/g;

/** @type {(text: string, theme: any) => string} */
function inline(text, theme) {
  return text.replace(INLINE, (_, escaped, _ticks, code, bold, struck, star, low, label, url) => {
    if (escaped) return escaped;
    if (code) return theme.code(code);
    if (bold) return theme.bold(inline(bold, theme));
    if (struck) return theme.strikethrough(inline(struck, theme));
    if (star ?? low) return theme.italic(inline(star ?? low, theme));
    return theme.link(label) + (label === url ? "" : theme.linkUrl(` (${url})`));
  });
}

/** @type {(prefix: string, text: string, width: number) => string[]} */
function hanging(prefix, text, width) {
  const indent = " ".repeat(visibleWidth(prefix));
  const lines = wrapTextWithAnsi(text, width - indent.length);
  return lines.map((line, at) => (at === 0 ? prefix : indent) + line);
}

/** @type {(line: string, width: number, theme: any, paint: (text: string) => string) => string[]} */
function prose(line, width, theme, paint) {
  if (/^\s*([-*_])(\s*\1){2,}\s*$/.test(line)) return [theme.hr("─".repeat(width))];
  const [start = "", indent = "", mark = ""] = /^(\s*)(#{1,6}|>|[-*+]|\d+[.)])\s+/.exec(line) ?? [];
  const text = inline(line.slice(start.length), theme);
  if (mark.startsWith("#")) return hanging("", theme.heading(theme.bold(text)), width);
  if (mark === ">") return hanging(theme.quoteBorder("│ "), theme.quote(text), width);
  const bullet = mark && theme.listBullet(/\d/.test(mark) ? `${mark} ` : "- ");
  return hanging(indent + bullet, paint(text), width);
}

export class Markdown extends Text {
  #theme;
  #paint;

  /**
   * @param {string} text
   * @param {number} paddingX
   * @param {number} paddingY
   * @param {any} theme
   * @param {{ color?: (text: string) => string, bgColor?: (text: string) => string }} [style]
   */
  constructor(text, paddingX, paddingY, theme, style) {
    super(text, paddingX, paddingY, style?.bgColor);
    this.#theme = theme;
    this.#paint = style?.color ?? String;
  }

  /** @param {number} width */
  render(width) {
    if (!this.text.trim()) return [];
    const theme = this.#theme;
    const lines = this.text.trim().replaceAll("\t", "   ").split(/\r?\n/);
    let fence = "";
    return framed(this, width, (room) =>
      lines.flatMap((line) => {
        const mark = /^\s*(`{3,}|~{3,})/.exec(line)?.[1];
        if (mark?.startsWith(fence)) {
          fence = fence ? "" : mark;
          return [theme.codeBlockBorder(line)];
        }
        if (fence) return hanging(theme.codeBlockIndent ?? "  ", theme.codeBlock(line), room);
        return prose(line, room, theme, this.#paint);
      }),
    );
  }
}
