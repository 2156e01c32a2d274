import type { Locator } from "@playwright/test";
import type { Words } from "./words";

/** A conversation on the page: the main one, or that of the open panel. */
export class Chat {
  readonly box: Locator;
  readonly cards: Locator;
  readonly messages: Locator;
  readonly approval: Locator;
  /** Of the turns that did not end whole. */
  readonly marks: Locator;

  constructor(
    readonly root: Locator,
    words: Words,
  ) {
    this.box = root.getByRole("textbox", { name: words.message, exact: true });
    this.cards = root.getByRole("list", { name: words.queued }).getByRole("listitem");
    this.messages = root.locator("article :is(.plain, .markdown)");
    this.marks = root.locator(".turn-mark .plain");
    this.approval = root.getByRole("group", { name: words.waitsForYou });
  }

  button(name: string) {
    return this.root.getByRole("button", { name, exact: true });
  }

  async send(text: string, key = "Enter") {
    await this.box.fill(text);
    await this.box.press(key);
  }
}
