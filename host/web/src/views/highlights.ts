// Highlights change no element, so a mark can cross bold, code and links.

import type { Anchor } from "../api/types";
import { findPassage } from "./anchors";
import { covers, rangeOf } from "./ranges";
import type { Owned } from "./screen";

const FLASH_MS = 2000;

const marked = new Highlight();
const flashing = new Highlight();
CSS.highlights.set("marked", marked).set("flashing", flashing);

function locate(element: Element, anchor: Anchor) {
  const span = findPassage(element.textContent, anchor);
  return span && rangeOf(element, span);
}

/** Returns a function that takes them away. */
export function drawMarks(
  element: HTMLElement,
  marks: Owned<"text-mark">[],
  onChoose: (mark: Owned<"text-mark">) => void,
) {
  let ranges: (Range | null)[] = [];
  const erase = () => {
    for (const range of ranges) if (range) marked.delete(range);
    element.classList.remove("marked", "on-mark");
  };
  const draw = () => {
    erase();
    ranges = marks.map((mark) => locate(element, mark.anchor));
    for (const range of ranges) if (range) marked.add(range);
    element.classList.toggle("marked", ranges.includes(null));
  };
  /** Of marks that overlap, the shortest; else one that marks the whole message. */
  const markAt = ({ clientX, clientY }: MouseEvent) => {
    const hits = ranges.filter((range) => range && covers(range, clientX, clientY));
    const [shortest = null] = hits.sort((a, b) => `${a}`.length - `${b}`.length);
    return marks[ranges.indexOf(shortest)];
  };
  const listening = new AbortController();
  const listen = (type: "click" | "mousemove", listener: (event: MouseEvent) => void) =>
    element.addEventListener(type, listener, { signal: listening.signal });
  listen("mousemove", (event) => element.classList.toggle("on-mark", Boolean(markAt(event))));
  listen("click", (event) => {
    const mark = markAt(event);
    const isOnControl = (event.target as Element).closest("a, button");
    if (mark && !isOnControl && getSelection()?.isCollapsed) onChoose(mark);
  });
  // Highlighting code replaces the nodes that the ranges point to.
  const observer = new MutationObserver(draw);
  observer.observe(element, { childList: true, subtree: true });
  draw();
  return () => {
    listening.abort();
    observer.disconnect();
    erase();
  };
}

export function scrollToPassage(element: HTMLElement, anchor: Anchor) {
  const range =
    locate(element, anchor) ?? rangeOf(element, { start: 0, end: element.textContent.length });
  // A tool's output and a long message scroll within the transcript.
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    if (!box.matches("pre, .long, .scroller")) continue;
    const offset = range.getBoundingClientRect().top - box.getBoundingClientRect().top;
    box.scrollBy(0, offset - box.clientHeight / 3);
  }
  flashing.add(range);
  setTimeout(() => flashing.delete(range), FLASH_MS);
}
