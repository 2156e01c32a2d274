import { useSignal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";

const NEAR_END = 32;

/** Keeps a reader at the end while content grows, and anyone else where they are. */
export function useScrolling(firstRow: string | undefined) {
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useSignal(true);
  const lastTop = useRef(0);

  const toEnd = useRef(() => {
    const element = scroller.current;
    if (!element) return;
    isAtEnd.value = true;
    element.scrollTop = element.scrollHeight;
    lastTop.current = element.scrollTop;
  }).current;

  const onScroll = useRef(() => {
    const element = scroller.current;
    if (!element?.clientHeight) return;
    const { scrollTop, scrollHeight, clientHeight } = element;
    if (scrollHeight - scrollTop - clientHeight < NEAR_END) isAtEnd.value = true;
    // Growth alone also leaves a gap. Only a move upwards is the user's.
    else if (scrollTop < lastTop.current) isAtEnd.value = false;
    lastTop.current = scrollTop;
  }).current;

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const observer = new ResizeObserver(() => {
      // A fold that the user has just opened stays under the pointer.
      if (element.querySelector(".fold-head:focus:hover")) isAtEnd.value = false;
      if (!isAtEnd.peek()) onScroll();
      if (isAtEnd.peek()) toEnd();
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, [isAtEnd, toEnd, onScroll]);

  // Measured before the rows change, for when earlier ones are put in above.
  const shown = useRef({ firstRow, fromEnd: 0 });
  if (shown.current.firstRow !== firstRow && scroller.current) {
    const { scrollHeight, scrollTop } = scroller.current;
    shown.current = { firstRow, fromEnd: scrollHeight - scrollTop };
  }
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || firstRow === undefined) return;
    if (isAtEnd.peek()) toEnd();
    else element.scrollTop = element.scrollHeight - shown.current.fromEnd;
  }, [firstRow, isAtEnd, toEnd]);

  return { scroller, isAtEnd, onScroll, toEnd };
}
