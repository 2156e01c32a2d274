// Holds the page to the cases in tests/vectors, which the host and the terminal must pass too.

import anchors from "../../../tests/vectors/anchors.json" with { type: "json" };
import invisible from "../../../tests/vectors/invisible.json" with { type: "json" };
import markdowns from "../../../tests/vectors/markdown.json" with { type: "json" };
import typing from "../../../tests/vectors/typing.json" with { type: "json" };
import { isShellCommand, mentionAtEnd, pluginWordAtEnd } from "../src/state/typed";
import { spelledOut } from "../src/ui/printable";
import { anchorAt, findPassage, holderOf } from "../src/views/anchors";
import { expect, test } from "./support";

/** Gives a case's text without its brackets, and the span that they marked. */
function passage(marked: string) {
  const span = { start: marked.indexOf("["), end: marked.indexOf("]") - 1 };
  return { plain: marked.replace(/[[\]]/g, ""), span };
}

test("a passage gets its anchor", () => {
  for (const { why, text, anchor } of anchors.making) {
    const { plain, span } = passage(text);
    expect(anchorAt("1", plain, span), why).toEqual(anchor);
  }
});

test("an anchor finds its passage", () => {
  for (const { why, text, anchor } of anchors.finding) {
    const { plain, span } = passage(text);
    expect(findPassage(plain, anchor), why).toEqual(span.start < 0 ? null : span);
  }
});

test("an anchor that names no message finds one", () => {
  for (const { why, texts, anchor, holder } of anchors.holders) {
    const found = holderOf(anchor, [...texts.entries()], ([, text]) => text);
    expect(found?.[0] ?? null, why).toBe(holder);
  }
});

test("anchors count in the rendered text", async ({ open, main, exchange }) => {
  await open();
  for (const { why, markdown, text } of markdowns.rendered) {
    await exchange(why, markdown);
    const shown = await main.root.locator(".passage").last().textContent();
    expect.soft(shown?.trimEnd(), why).toBe(text);
  }
});

test("invisible characters are spelled out unless they shape a word or an emoji", () => {
  for (const { why, text, shown } of invisible.spelled) expect(spelledOut(text), why).toBe(shown);
  for (const { why, text } of invisible.kept) expect(spelledOut(text), why).toBe(text);
});

test("shell commands and mentions are told from other text", () => {
  for (const { text, isCommand } of typing.shellCommands) {
    expect(isShellCommand(text), text).toBe(isCommand);
  }
  for (const { text, mention } of typing.mentions) {
    expect(mentionAtEnd(text) ?? null, text).toBe(mention);
  }
});

test("a word that plugins complete is told from other text", () => {
  for (const { text, word } of typing.pluginWords) {
    expect(pluginWordAtEnd(text) ?? null, text).toBe(word);
  }
});
