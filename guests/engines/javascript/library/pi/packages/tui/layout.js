// Text, and the components that arrange others.

import { padToWidth, truncateToWidth, wrapTextWithAnsi } from "./width.js";

/** @typedef {{ render(width: number): readonly string[], invalidate?(): void, handleInput?(data: string): void, dispose?(): void, focused?: boolean }} Component */
/** @typedef {(text: string) => string} Paint */

/**
 * Draws inside a padding.
 * @param {{ paddingX: number, paddingY: number, background?: Paint }} frame
 * @param {number} width
 * @param {(width: number) => readonly string[]} draw
 */
export function framed({ paddingX, paddingY, background }, width, draw) {
  const lines = draw(Math.max(1, width - 2 * paddingX));
  if (lines.length === 0) return [];
  const blank = Array(paddingY).fill("");
  const rows = [...blank, ...lines.map((line) => " ".repeat(paddingX) + line), ...blank];
  return rows.map((row) => padToWidth(row, width)).map((row) => background?.(row) ?? row);
}

export class Text {
  /** @param {Paint} [background] */
  constructor(text = "", paddingX = 1, paddingY = 1, background = undefined) {
    this.text = text;
    this.paddingX = paddingX;
    this.paddingY = paddingY;
    this.background = background;
  }

  /** @param {string} text */
  setText(text) {
    this.text = text;
  }

  /** @param {Paint} [background] */
  setCustomBgFn(background) {
    this.background = background;
  }

  /** @param {number} columns */
  setPaddingX(columns) {
    this.paddingX = columns;
  }

  invalidate() {}

  /** @param {number} width */
  render(width) {
    if (!this.text?.trim()) return [];
    return framed(this, width, (room) => wrapTextWithAnsi(this.text.replaceAll("\t", "   "), room));
  }
}

export class TruncatedText extends Text {
  constructor(text = "", paddingX = 0, paddingY = 0) {
    super(text, paddingX, paddingY);
  }

  /** @param {number} width */
  render(width) {
    return framed(this, width, (room) => [truncateToWidth(`${this.text.split("\n")[0]}`, room)]);
  }
}

/** Drawn as in a terminal that shows no pictures. */
export class Image extends Text {
  /**
   * @param {string} _data
   * @param {string} mimeType
   * @param {unknown} [_theme]
   * @param {{ filename?: string }} [options]
   */
  constructor(_data, mimeType, _theme, options) {
    super(`[Image: ${options?.filename ?? mimeType}]`, 0, 0);
  }
}

export class Spacer {
  constructor(lines = 1) {
    this.lines = lines;
  }

  /** @param {number} lines */
  setLines(lines) {
    this.lines = lines;
  }

  invalidate() {}

  render() {
    return Array(this.lines).fill("");
  }
}

export class Container {
  /** @type {Component[]} */
  children = [];

  /** @param {Component} child */
  addChild(child) {
    this.children.push(child);
  }

  /** @param {Component} child */
  removeChild(child) {
    const at = this.children.indexOf(child);
    if (at >= 0) this.children.splice(at, 1);
  }

  clear() {
    this.children = [];
  }

  invalidate() {
    for (const child of this.children) child.invalidate?.();
  }

  /** @param {number} width */
  render(width) {
    return this.children.flatMap((child) => child.render(width));
  }
}

/** No mouse event ever comes, so it only draws its child. */
export class MouseRegion extends Container {
  /** @param {Component} child */
  constructor(child) {
    super();
    this.addChild(child);
  }
}

export class Box extends Container {
  /** @param {Paint} [background] */
  constructor(paddingX = 1, paddingY = 1, background = undefined) {
    super();
    this.paddingX = paddingX;
    this.paddingY = paddingY;
    this.background = background;
  }

  /** @param {Paint} [background] */
  setBgFn(background) {
    this.background = background;
  }

  /** @param {number} columns */
  setPaddingX(columns) {
    this.paddingX = columns;
  }

  /** @param {number} width */
  render(width) {
    return framed(this, width, (room) => super.render(room));
  }
}
