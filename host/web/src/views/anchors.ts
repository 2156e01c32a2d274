// Describes a passage of a text, and finds it again. Offsets are UTF-16 units.

import type { Anchor, Message } from "../api/types";

const CONTEXT_CHARACTERS = 60;
/** Enough text around a match to hold its context, whatever white space it has gained. */
const CONTEXT_WINDOW = 1024;

export interface Span {
  start: number;
  end: number;
}

/** None if the span holds only white space. */
export function anchorAt(messageId: string, text: string, span: Span): Anchor | null {
  const selected = text.slice(span.start, span.end);
  const exact = selected.trim();
  if (!exact) return null;
  const start = span.start + selected.length - selected.trimStart().length;
  const { before, after } = around(text, { start, end: start + exact.length });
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

export function findPassage(text: string, anchor: Anchor): Span | null {
  const spans = matches(text, anchor.exact);
  const prefix = collapsed(anchor.prefix ?? "");
  const suffix = collapsed(anchor.suffix ?? "");
  const fits = spans.map((span) => {
    const { before, after } = around(text, span);
    return Number(collapsed(before).endsWith(prefix)) + Number(collapsed(after).startsWith(suffix));
  });
  const bestFit = fits.reduce((a, b) => Math.max(a, b), 0);
  const best = spans.filter((_, index) => fits[index] === bestFit);
  const counted = spans[(anchor.occurrence ?? 0) - 1];
  if (counted && best.includes(counted)) return counted;
  const distance = (span: Span) => Math.abs(span.start - (anchor.startOffset ?? 0));
  return best.sort((a, b) => distance(a) - distance(b))[0] ?? null;
}

export const isPassage = ({ role, text }: Message) => role !== "notice" && text.trim() !== "";

/** An anchor that names no message belongs to the newest one that holds its words. */
export function messageOf(anchor: Anchor, messages: Message[]) {
  if (anchor.messageId) return anchor.messageId;
  const bare = (text: string) => text.replace(/\]\([^)]*\)|[\s*_`[\]]/g, "");
  const holding = (words: string) =>
    messages.findLast((it) => isPassage(it) && bare(it.text).includes(bare(words)));
  const { prefix, exact, suffix } = anchor;
  return (holding(`${prefix ?? ""}${exact}${suffix ?? ""}`) ?? holding(exact))?.id;
}

const collapsed = (text: string) => text.replace(/\s+/g, " ").trim();

const around = (text: string, { start, end }: Span) => ({
  before: text.slice(Math.max(0, start - CONTEXT_WINDOW), start),
  after: text.slice(end, end + CONTEXT_WINDOW),
});

function startsOf(text: string, passage: string) {
  const starts = [];
  for (let at = text.indexOf(passage); at >= 0; at = text.indexOf(passage, at + 1)) starts.push(at);
  return starts;
}

/** As written or, failing that, with white space collapsed. */
function matches(text: string, exact: string): Span[] {
  if (!exact.trim()) return [];
  const literal = startsOf(text, exact);
  if (literal.length > 0) return literal.map((start) => ({ start, end: start + exact.length }));
  const units = [...text.matchAll(/\s+|\S/g)];
  const loose = collapsed(exact);
  return startsOf(text.replace(/\s+/g, " "), loose).map((at) => ({
    start: units[at]?.index ?? 0,
    end: (units[at + loose.length - 1]?.index ?? 0) + 1,
  }));
}
