// The components that pi-coding-agent adds to those of pi-tui.

/** @import { Theme } from "./theme.js" */

import { Text } from "../tui/layout.js";
import { CancellableLoader } from "../tui/loader.js";
import { theme } from "./theme.js";

export class DynamicBorder {
  constructor(color = (/** @type {string} */ text) => theme.fg("border", text)) {
    this.color = color;
  }

  invalidate() {}

  /** @param {number} width */
  render(width) {
    return [this.color("─".repeat(Math.max(1, width)))];
  }
}

export class BorderedLoader extends CancellableLoader {
  /**
   * @param {any} tui
   * @param {Theme} colours
   * @param {string} message
   */
  constructor(tui, colours, message) {
    super(tui, colours.fg.bind(colours, "accent"), colours.fg.bind(colours, "muted"), message);
  }

  /** @param {number} width */
  render(width) {
    const border = new DynamicBorder().render(width);
    return [...border, ...super.render(width), ...border];
  }
}

/**
 * Keeps the last lines of a wrapped text.
 * @param {string} text
 * @param {number} most
 * @param {number} width
 */
export function truncateToVisualLines(text, most, width, paddingX = 0) {
  const lines = new Text(text, paddingX, 0).render(width);
  const skippedCount = Math.max(0, lines.length - most);
  return { visualLines: lines.slice(skippedCount), skippedCount };
}
