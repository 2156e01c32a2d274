import assert from "node:assert/strict";
import { expect, test } from "@playwright/test";
import type { Anchor } from "../src/api/types";
import { anchorAt, findPassage } from "../src/views/anchors";

/** `marked` has the expected passage in brackets, or none. */
function check(marked: string, anchor: Anchor) {
  const text = marked.replace(/[[\]]/g, "");
  const span = { start: marked.indexOf("["), end: marked.indexOf("]") - 1 };
  expect(findPassage(text, anchor)).toEqual(span.start < 0 ? null : span);
}

test("context outranks the occurrence, which outranks the offset", () => {
  check("a x b [x] c x", { exact: "x", prefix: "b ", suffix: " c", occurrence: 3 });
  check("a x b [x] c x", { exact: "x", prefix: "b ", suffix: "gone", occurrence: 1 });
  check("a x b x c [x]", { exact: "x", prefix: "gone", occurrence: 3, startOffset: 2 });
  check("a x b [x] c x", { exact: "x", occurrence: 9, startOffset: 7 });
  check("a [x] b x", { exact: "x" });
});

test("exact text is tried before text with its white space collapsed", () => {
  check("a\nb, [a b]", { exact: "a b", occurrence: 1 });
  check("😀  a\nb, [a \n b]!", { exact: "a  b", occurrence: 2 });
  check("a b", { exact: "ab" });
  check("a b", { exact: " " });
});

test("every span of a repetitive text is found again", () => {
  const text = `${"aab ".repeat(50)}aaa`;
  for (let start = 0; start < text.length - 1; start++) {
    if (text.slice(start, start + 2).includes(" ")) continue;
    const span = { start, end: start + 2 };
    expect(findPassage(text, anchorAt("1", text, span) as Anchor)).toEqual(span);
  }
});

test("context holds 60 whole characters, and offsets count UTF-16 units", () => {
  const around = "😀".repeat(70);
  expect(anchorAt("1", `${around} x ${around}`, { start: 140, end: 143 })).toMatchObject({
    exact: "x",
    prefix: `${"😀".repeat(59)} `,
    suffix: ` ${"😀".repeat(59)}`,
    startOffset: 141,
  });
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
