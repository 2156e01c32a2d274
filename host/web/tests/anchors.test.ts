import assert from "node:assert/strict";
import { expect, test } from "@playwright/test";
import type { Anchor } from "../src/api/types";
import { anchorAt, findPassage } from "../src/views/anchors";

test("every span of a repetitive text is found again", () => {
  const text = `${"aab ".repeat(50)}aaa`;
  for (let start = 0; start < text.length - 1; start++) {
    if (text.slice(start, start + 2).includes(" ")) continue;
    const span = { start, end: start + 2 };
    expect(findPassage(text, anchorAt("1", text, span) as Anchor)).toEqual(span);
  }
});

test("any passage of a random text is found again, also after its white space has changed", () => {
  const pieces = ["a", "aa", "ab ", "the cache ", "😀", "缓存", "é", " ", "\n", "\t", "\u00a0"];
  let seed = 1;
  const below = (limit: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % limit;
  };
  const some = (most: number) =>
    Array.from({ length: below(most) }, () => pieces[below(pieces.length)]).join("");
  const respaced = (text: string) => text.replace(/\s+/g, "\n  ");

  for (let round = 0; round < 400; round++) {
    // Repeats longer than the context leave only the occurrence and the offset to go by.
    const repeats = some(4);
    const before = some(20) + repeats.repeat(below(40));
    const selected = below(2) ? repeats : some(5);
    const text = before + selected + repeats.repeat(below(40)) + some(20);
    const anchor = anchorAt("1", text, { start: before.length, end: (before + selected).length });
    // Playwright records each `expect` as a step, which would take most of the time.
    assert.equal(anchor?.exact ?? "", selected.trim());
    if (!anchor) continue;
    const start = before.length + selected.indexOf(anchor.exact);
    assert.deepEqual(findPassage(text, anchor), { start, end: start + anchor.exact.length }, text);

    const moved = findPassage(respaced(text), anchor);
    const words = moved && respaced(text).slice(moved.start, moved.end);
    assert.equal(words, respaced(anchor.exact), text);
  }
});
