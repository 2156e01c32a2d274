// Fields for text: `Input` has one line, and `Editor` several.

import { announce } from "./controls.js";
import { parseKey } from "./keys.js";
import { wrapTextWithAnsi } from "./width.js";

/** Subclasses of extensions have members of their own, so the state is private. */
class Field {
  #before = "";
  #after = "";
  focused = false;
  /** @type {((text: string) => void) | undefined} */
  onSubmit;
  /** @type {((text: string) => void) | undefined} */
  onChange;

  getText() {
    return this.#before + this.#after;
  }

  /** @param {string} text */
  setText(text) {
    this.#split(text, "");
  }

  /** @param {string} text */
  insertTextAtCursor(text) {
    this.#split(this.#before + text, this.#after);
  }

  getCursor() {
    const lines = this.#before.split("\n");
    return { line: lines.length - 1, col: lines.at(-1)?.length ?? 0 };
  }

  /** @type {(before: string, after: string) => void} */
  #split(before, after) {
    const old = this.getText();
    [this.#before, this.#after] = [before, after];
    if (before + after !== old) this.onChange?.(before + after);
  }

  /** @param {string} data */
  handleInput(data) {
    const typed = data.replaceAll("\x1b[200~", "").replaceAll("\x1b[201~", "");
    if (!/[^\P{Cc}\n]/u.test(typed)) return this.insertTextAtCursor(typed);
    const [before, after] = [this.#before, this.#after];
    const [rest, last] = [before.replace(/.$/su, ""), /.$/su.exec(before)?.[0] ?? ""];
    const [next = ""] = after;
    /** @type {Record<string, [string, string]>} */
    const outcomes = {
      backspace: [rest, after],
      delete: [before, after.slice(next.length)],
      left: [rest, last + after],
      right: [before + next, after.slice(next.length)],
      home: ["", before + after],
      end: [before + after, ""],
      "ctrl+u": ["", after],
      "ctrl+k": [before, ""],
      "ctrl+w": [before.replace(/\S*\s*$/, ""), after],
      "shift+enter": [`${before}\n`, after],
    };
    this.#split(...(outcomes[parseKey(data) ?? ""] ?? [before, after]));
  }

  invalidate() {}

  /** @param {number} width */
  render(width) {
    announce({ kind: "field", clear: () => this.setText("") });
    return wrapTextWithAnsi(this.getText(), width);
  }
}

export class Input extends Field {
  /** @type {(() => void) | undefined} */
  onEscape;
  #prompt;

  constructor({ prompt = "> " } = {}) {
    super();
    this.#prompt = prompt;
  }

  getValue() {
    return this.getText();
  }

  /** @param {string} text */
  setValue(text) {
    this.setText(text);
  }

  /** @param {string} data */
  handleInput(data) {
    if (data === "\r" || data === "\n") this.onSubmit?.(this.getText());
    else if (data === "\x1b") this.onEscape?.();
    else super.handleInput(data);
  }

  /** @param {number} width */
  render(width) {
    return super.render(width - this.#prompt.length).map((line) => this.#prompt + line);
  }
}

export class Editor extends Field {
  disableSubmit = false;
  #paddingX;

  /**
   * @param {unknown} tui
   * @param {{ borderColor?: (text: string) => string }} [theme]
   */
  constructor(tui, theme, { paddingX = 0 } = {}) {
    super();
    this.tui = tui;
    this.borderColor = theme?.borderColor ?? String;
    this.#paddingX = paddingX;
  }

  getExpandedText() {
    return this.getText();
  }

  getLines() {
    return this.getText().split("\n");
  }

  getPaddingX() {
    return this.#paddingX;
  }

  /** @param {number} columns */
  setPaddingX(columns) {
    this.#paddingX = columns;
  }

  // The text arrives whole from the client's own field, so there is nothing to recall or complete.
  addToHistory() {}
  setAutocompleteProvider() {}
  setAutocompleteMaxVisible() {}

  isShowingAutocomplete() {
    return false;
  }

  /** @param {string} data */
  handleInput(data) {
    if (data !== "\r") return super.handleInput(data);
    if (this.disableSubmit) return;
    const text = this.getText().trim();
    this.setText("");
    this.onSubmit?.(text);
  }

  /** @param {number} width */
  render(width) {
    const border = this.borderColor("─".repeat(width));
    const lines = super.render(width - 2 * this.#paddingX);
    return [border, ...lines.map((line) => " ".repeat(this.#paddingX) + line), border];
  }
}
