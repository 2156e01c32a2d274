// Describes a passage of a text, and finds it again. Offsets are UTF-16 units. The terminal follows
// the same rules, and tests/vectors/anchors.json holds both to them.

import type { Anchor } from "../api/types";

const CONTEXT_CHARACTERS = 60;
/** Unicode's white space, which is not quite what `\s` and `trim` take for it. */
const SPACES = /\p{White_Space}+/gu;
const TRIMMED = /\P{White_Space}(.*\P{White_Space})?/su;

export interface Span {
  start: number;
  end: number;
}

/** Describes a span, without the white space at its ends. A blank span has no anchor. */
export function anchorAt(messageId: string, text: string, span: Span): Anchor | null {
  const trimmed = TRIMMED.exec(text.slice(span.start, span.end));
  if (!trimmed) return null;
  const [exact] = trimmed;
  const start = span.start + trimmed.index;
  const before = text.slice(0, start).slice(-2 * CONTEXT_CHARACTERS);
  const after = text.slice(start + exact.length).slice(0, 2 * CONTEXT_CHARACTERS);
  return {
    messageId,
    exact,
    // By code point, since half an emoji is not valid in JSON.
    prefix: [...before].slice(-CONTEXT_CHARACTERS).join(""),
    suffix: [...after].slice(0, CONTEXT_CHARACTERS).join(""),
    occurrence: startsOf(text, exact).indexOf(start) + 1,
    startOffset: start,
  };
}

/**
 * Finds an anchor's passage. Of several matches, it takes the one that has the prefix and the
 * suffix, then the one that `occurrence` names, then the one nearest to `startOffset`.
 */
export function findPassage(text: string, anchor: Anchor): Span | null {
  const spans = matches(text, anchor.exact);
  const fits = fittingSides(text, anchor, spans);
  const bestFit = fits.reduce((a, b) => Math.max(a, b), 0);
  const best = spans.filter((_, index) => fits[index] === bestFit);
  const named = spans[(anchor.occurrence ?? 0) - 1];
  if (named && best.includes(named)) return named;
  const distance = (span: Span) => Math.abs(span.start - (anchor.startOffset ?? 0));
  return best.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

/**
 * Chooses the message for an anchor that names none: the newest that has the passage with its
 * prefix and suffix, or else the newest that has the passage.
 */
export function holderOf<Message>(
  anchor: Anchor,
  messages: Message[],
  textOf: (message: Message) => string,
) {
  const fitsIn = (text: string) => fittingSides(text, anchor, matches(text, anchor.exact));
  return (
    messages.findLast((message) => fitsIn(textOf(message)).includes(2)) ??
    messages.findLast((message) => findPassage(textOf(message), anchor))
  );
}

/** Counts which of the prefix and the suffix stand beside each match, whatever their white space. */
function fittingSides(text: string, anchor: Anchor, spans: Span[]) {
  const bare = withoutSpaces(text);
  const prefix = withoutSpaces(anchor.prefix ?? "");
  const suffix = withoutSpaces(anchor.suffix ?? "");
  const { length } = withoutSpaces(anchor.exact);
  let at = 0;
  return spans.map(({ start }, index) => {
    at += withoutSpaces(text.slice(spans[index - 1]?.start ?? 0, start)).length;
    return Number(bare.endsWith(prefix, at)) + Number(bare.startsWith(suffix, at + length));
  });
}

const withoutSpaces = (text: string) => text.replace(SPACES, "");

/** Finds `exact` as it is written or, failing that, with each run of white space as one space. */
function matches(text: string, exact: string): Span[] {
  const words = TRIMMED.exec(exact)?.[0].replace(SPACES, " ");
  if (!words) return [];
  const literal = startsOf(text, exact);
  if (literal.length > 0) return literal.map((start) => ({ start, end: start + exact.length }));
  const starts = startsOf(text.replace(SPACES, " "), words);
  if (starts.length === 0) return [];
  // Where each unit of the collapsed text came from.
  const origins = [...text.matchAll(/\p{White_Space}+|./gsu)].flatMap(({ 0: piece, index }) =>
    (piece.codePointAt(0) ?? 0) > 0xffff ? [index, index + 1] : [index],
  );
  return starts.map((at) => ({
    start: origins[at] ?? 0,
    end: (origins[at + words.length - 1] ?? 0) + 1,
  }));
}

/** Finds each start of `words`, also where two matches overlap. */
function startsOf(text: string, words: string) {
  const starts = [];
  for (let at = text.indexOf(words); at >= 0; at = text.indexOf(words, at + 1)) starts.push(at);
  return starts;
}
