// Between DOM ranges and offsets in an element's `textContent`.

import type { Span } from "./anchors";

export function rangeOf(element: Element, { start, end }: Span) {
  const range = new Range();
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let at = 0; at < end && walker.nextNode(); ) {
    const node = walker.currentNode as Text;
    if (at <= start && start < at + node.length) range.setStart(node, start - at);
    if (end <= at + node.length) range.setEnd(node, end - at);
    at += node.length;
  }
  return range;
}

/** Of the part of `range` that lies in `element`. */
export function spanOf(element: Element, range: Range): Span {
  const whole = new Range();
  whole.selectNodeContents(element);
  const offsetOf = (node: Node, offset: number) => {
    const side = whole.comparePoint(node, offset);
    if (side < 0) return 0;
    const before = whole.cloneRange();
    if (side === 0) before.setEnd(node, offset);
    return before.toString().length;
  };
  return {
    start: offsetOf(range.startContainer, range.startOffset),
    end: offsetOf(range.endContainer, range.endOffset),
  };
}

export function covers(range: Range, x: number, y: number) {
  return [...range.getClientRects()].some(
    (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom,
  );
}
