// Lists in which a cursor picks a row.

/** @import { Component } from "./layout.js" */

import { announce } from "./controls.js";
import { fuzzyFilter } from "./fuzzy.js";
import { getKeybindings } from "./keys.js";
import { padToWidth, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "./width.js";

/** @typedef {Record<string, any>} Item */

/** @type {(data: string, action: string) => boolean} */
const is = (data, action) => getKeybindings().matches(data, `tui.select.${action}`);

/** Its members have the names that they have in pi, since extensions reach for them. */
class List {
  capturesViewportInput = true;
  selectedIndex = 0;

  /**
   * @param {Item[]} items
   * @param {number} maxVisible
   * @param {any} theme
   */
  constructor(items, maxVisible, theme) {
    this.items = items;
    this.filteredItems = items;
    this.maxVisible = Math.max(1, maxVisible);
    this.theme = theme;
  }

  invalidate() {}

  /** @param {number} index */
  setSelectedIndex(index) {
    this.selectedIndex = Math.max(0, Math.min(index, this.filteredItems.length - 1));
  }

  getSelectedItem() {
    return this.filteredItems[this.selectedIndex] ?? null;
  }

  /**
   * Says whether the key was one that moves the cursor.
   * @param {string} data
   */
  move(data) {
    const [at, count] = [this.selectedIndex, this.filteredItems.length || 1];
    if (is(data, "up")) this.setSelectedIndex((at + count - 1) % count);
    else if (is(data, "down")) this.setSelectedIndex((at + 1) % count);
    else if (is(data, "pageUp")) this.setSelectedIndex(at - this.maxVisible);
    else if (is(data, "pageDown")) this.setSelectedIndex(at + this.maxVisible);
    else return false;
    return true;
  }

  /**
   * The rows around the cursor.
   * @param {number} width
   * @param {(item: Item) => string} labelOf For a question that offers the rows as its choices.
   * @param {(item: Item, isSelected: boolean, labelWidth: number) => string} draw
   * @param {string[]} [footer]
   */
  rows(width, labelOf, draw, footer = []) {
    const { filteredItems: items, selectedIndex: at, maxVisible } = this;
    const first = Math.max(0, Math.min(at - (maxVisible >> 1), items.length - maxVisible));
    const labelWidth = Math.max(0, ...items.map((it) => visibleWidth(it.label ?? it.value)));
    const rows = items
      .slice(first, first + maxVisible)
      .map((item, row) => truncateToWidth(draw(item, first + row === at, labelWidth), width));
    if (items.length > maxVisible) rows.push(`  (${at + 1}/${items.length})`);
    const lines = [...rows, ...footer];
    const moveTo = (/** @type {number} */ row) => this.setSelectedIndex(row);
    announce({ kind: "list", lines, labels: items.map(labelOf), moveTo });
    return lines;
  }
}

export class SelectList extends List {
  /** @type {((item: Item) => void) | undefined} */
  onSelect;
  /** @type {((item: Item) => void) | undefined} */
  onSelectionChange;
  /** @type {(() => void) | undefined} */
  onCancel;

  /** @param {string} start */
  setFilter(start) {
    const lower = start.toLowerCase();
    this.filteredItems = this.items.filter((item) => item.value.toLowerCase().startsWith(lower));
    this.selectedIndex = 0;
  }

  /** @param {string} data */
  handleInput(data) {
    const hasMoved = this.move(data);
    const item = this.getSelectedItem();
    if (is(data, "cancel")) this.onCancel?.();
    else if (item && hasMoved) this.onSelectionChange?.(item);
    else if (item && is(data, "confirm")) this.onSelect?.(item);
  }

  /** @param {number} width */
  render(width) {
    if (this.filteredItems.length === 0) return [this.theme.noMatch("  Nothing matches")];
    return this.rows(
      width,
      (item) => [item.label || item.value, item.description].filter(Boolean).join(" — "),
      (item, isSelected, labelWidth) => {
        const label = padToWidth(item.label || item.value, labelWidth);
        const about = item.description ? `  ${item.description.replace(/\s+/g, " ")}` : "";
        if (isSelected) return this.theme.selectedText(`→ ${label}${about}`);
        return `  ${label}${this.theme.description(about)}`;
      },
    );
  }
}

export class SettingsList extends List {
  /** @type {Component | undefined} */
  #submenu;
  #query = "";
  #isSearchable;

  /**
   * @param {Item[]} items
   * @param {number} maxVisible
   * @param {any} theme
   * @param {(id: string, value: string) => void} onChange
   * @param {() => void} onCancel
   */
  constructor(items, maxVisible, theme, onChange, onCancel, { enableSearch = false } = {}) {
    super(items, maxVisible, theme);
    this.onChange = onChange;
    this.onCancel = onCancel;
    this.#isSearchable = enableSearch;
  }

  /** @type {(id: string, value: string) => void} */
  updateValue(id, value) {
    for (const item of this.items) if (item.id === id) item.currentValue = value;
  }

  /** @param {string} id */
  selectItem(id) {
    const at = this.filteredItems.findIndex((item) => item.id === id);
    if (at >= 0) this.selectedIndex = at;
  }

  /** @param {Item} item */
  #activate(item) {
    /** @type {(value?: string, options?: { navigateTo?: string }) => void} */
    const done = (value, options) => {
      this.#submenu = undefined;
      if (value !== undefined) {
        item.currentValue = value;
        this.onChange(item.id, value);
      }
      if (options?.navigateTo) this.selectItem(options.navigateTo);
    };
    const { values = [], currentValue } = item;
    if (item.submenu) this.#submenu = item.submenu(currentValue, done);
    else done(values[(values.indexOf(currentValue) + 1) % values.length]);
  }

  /** @param {string} data */
  handleInput(data) {
    const item = this.getSelectedItem();
    if (this.#submenu) this.#submenu.handleInput?.(data);
    else if (is(data, "cancel")) this.onCancel();
    else if (item && (is(data, "confirm") || data === " ")) this.#activate(item);
    else if (!this.move(data) && this.#isSearchable) {
      if (data === "\x7f") this.#query = this.#query.slice(0, -1);
      else if (!/\p{Cc}/u.test(data)) this.#query += data;
      this.filteredItems = fuzzyFilter(this.items, this.#query, (it) => it.label);
      this.selectedIndex = 0;
    }
  }

  /** @param {number} width */
  render(width) {
    if (this.#submenu) return this.#submenu.render(width);
    const { theme } = this;
    const about = this.getSelectedItem()?.description;
    const rows = this.rows(
      width,
      (item) => [`${item.label}: ${item.currentValue}`, item.description ?? []].flat().join(" — "),
      (item, isSelected, labelWidth) => {
        const label = theme.label(padToWidth(item.label, labelWidth), isSelected);
        const value = theme.value(item.currentValue, isSelected);
        return `${isSelected ? theme.cursor : "  "}${label}  ${value}`;
      },
      about ? wrapTextWithAnsi(theme.description(about), width) : [],
    );
    return this.#query ? [theme.hint(`Search: ${this.#query}`), ...rows] : rows;
  }
}
