// `ctx.ui.custom`: a component that takes keys, driven by questions. Each shows what the component
// draws and offers its rows and keys. The answer is typed into it, until it says that it is done.

/** @import { Component } from "../packages/tui/layout.js" */
/** @typedef {ReturnType<typeof readScreen>} Screen */

import { whenQuiet } from "../bridge.js";
import { theme } from "../packages/agent/theme.js";
import { getKeybindings, sequenceOf } from "../packages/tui/keys.js";
import { show } from "./board.js";
import { input, pick, shorten } from "./dialogs.js";
import { readScreen } from "./screen.js";
import { nodesOf } from "./styled.js";
import { createTui } from "./terminal.js";

/** @type {[label: string, key: string, hint: RegExp][]} Offered if the screen mentions them. */
const KEYS = [
  ["Enter", "enter", /\b(enter|return)\b|[⏎↵]/i],
  ["Up", "up", /↑|\bup\b/i],
  ["Down", "down", /↓|\bdown\b/i],
  ["Left", "left", /←/],
  ["Right", "right", /←.*→/],
  ["Tab", "tab", /\btab\b/i],
  ["Space", "space", /\bspace\b/i],
];

/** Skipping a question is Escape. With nobody to ask, each is skipped, so this ends the loop. */
const MOST_SKIPS = 3;

/** Types into a component until it is done. */
class Typist {
  isDone = false;
  skips = 0;
  /** @type {Component} */
  component = { render: () => [] };

  /** @param {string} data */
  send(data) {
    if (!this.isDone) this.component.handleInput?.(data);
  }

  /** @param {string} key A key's name, or else text. */
  press(key) {
    const sequence = [...key].length > 1 && sequenceOf(key);
    for (const data of sequence ? [sequence] : key) this.send(data);
  }

  /**
   * Moves the cursor to a row, and says whether it got there.
   * @type {(screen: Screen, row: number) => boolean}
   */
  moveTo(screen, row) {
    screen.list?.moveTo?.(row);
    if (screen.list) return true;
    let now = screen;
    for (let steps = screen.rows.length; steps > 0; steps--) {
      if (now.currentRow === row || now.rows[now.currentRow] === screen.rows[row]) break;
      this.press(row > screen.currentRow ? "down" : "up");
      now = readScreen(this.component);
    }
    const hasScrolled = now.rows[0] !== screen.rows[0];
    return (
      now.rows[now.currentRow] === screen.rows[row] || (!hasScrolled && now.currentRow === row)
    );
  }

  /** @type {(screen: Screen, submits: boolean) => Promise<boolean>} */
  async type(screen, submits) {
    const text = await input(shorten(screen.text) || "Type a text");
    if (text === undefined) return false;
    screen.field?.clear?.();
    for (const character of text) this.send(character);
    if (submits) this.press("enter");
    return true;
  }

  /**
   * @param {Screen} screen
   * @returns {[label: string, act: () => unknown][]}
   */
  choices(screen) {
    const hasRows = screen.rows.length > 0;
    /** @type {(label: string, act: () => unknown) => [string, () => unknown]} */
    const choice = (label, act) => [label, act];
    // Where Space ticks a row, Enter is for the whole list.
    const rowKey = !screen.list && /\bspace\b/i.test(screen.text) ? "space" : "enter";
    const covered = hasRows ? [rowKey, ...(screen.list ? ["up", "down"] : [])] : [];
    const keys = KEYS.filter(([, key, hint]) => hint.test(screen.text) && !covered.includes(key));
    return [
      ...screen.rows.map((it, row) =>
        choice(it, () => this.moveTo(screen, row) && this.press(rowKey)),
      ),
      ...(screen.takesText ? [choice("Type…", () => this.type(screen, false))] : []),
      ...keys.map(([label, key]) => choice(label, () => this.press(key))),
      choice("Escape", () => this.press("escape")),
      choice("Another key…", async () => {
        this.press((await input("Which key? For example: q, tab or ctrl+s")) ?? "");
      }),
    ];
  }

  /**
   * Asks one question, and says whether the user answered.
   * @param {Screen} screen
   */
  async ask(screen) {
    if (screen.takesText && !screen.list) return this.type(screen, true);
    const choices = this.choices(screen);
    const labels = choices.map(([label]) => label);
    const chosen = choices[(await pick(shorten(screen.text) || "Choose", labels)) ?? -1];
    await chosen?.[1]();
    return Boolean(chosen);
  }
}

/** @param {(...parameters: any[]) => Component | Promise<Component>} create */
export async function custom(create) {
  const typist = new Typist();
  let change = Promise.withResolvers();
  let result;
  const tui = createTui(() => change.resolve(undefined));
  try {
    typist.component = await create(tui, theme, getKeybindings(), (/** @type {any} */ value) => {
      if (!typist.isDone) [typist.isDone, result] = [true, value];
      tui.requestRender();
    });
    if (typist.component && "focused" in typist.component) typist.component.focused = true;
    while (typist.skips < MOST_SKIPS) {
      await whenQuiet();
      if (typist.isDone) break;
      const screen = readScreen(typist.component);
      const onlyShows = screen.isLoading || !typist.component.handleInput;
      const children = onlyShows && !screen.isLoading ? nodesOf(screen.styled) : undefined;
      show("custom", children && { type: "widget", id: "custom", title: "", children });
      change = Promise.withResolvers();
      if (onlyShows) await change.promise;
      else if (await typist.ask(screen)) typist.skips = 0;
      else {
        typist.skips++;
        typist.press("escape");
      }
    }
    return result;
  } finally {
    typist.component?.dispose?.();
    show("custom", undefined);
    tui.showProgress(undefined);
  }
}
