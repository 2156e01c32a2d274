// The text of a message, where plugins' marks are drawn. Highlights change no element, so a mark
// can cross bold, code and links.

import { Highlighter, MessageSquareQuote } from "lucide-preact";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useRef } from "preact/hooks";
import type { Anchor } from "../api/types";
import { anchorAt, findPassage } from "./anchors";
import type { Passages } from "./passages";
import { covers, rangeOf } from "./ranges";
import type { Owned } from "./screen";

const FLASH_MS = 2000;
const NO_MARKS: Owned<"text-mark">[] = [];

const marked = new Highlight();
const flashing = new Highlight();
CSS.highlights.set("marked", marked).set("flashing", flashing);

/** Given only in the main conversation. */
export const PassageContext = createContext<Passages | null>(null);

export function usePassage(message?: string) {
  const passages = useContext(PassageContext);
  const marks = (message && passages?.marksByMessage.value.get(message)) || NO_MARKS;
  const isSought = message !== undefined && passages?.sought.value?.messageId === message;
  return { passages, marks, isMarked: marks.length > 0, isSought };
}

function locate(element: Element, anchor: Anchor) {
  const span = findPassage(element.textContent, anchor);
  return span && rangeOf(element, span);
}

export function Passage({ message, children }: { message: string; children: ComponentChildren }) {
  const { passages, marks, isSought } = usePassage(message);
  const ref = useRef<HTMLDivElement>(null);

  useEffect(() => {
    const element = ref.current;
    if (!element || !passages || marks.length === 0) return;
    return drawMarks(element, marks, ({ plugin, action }) => {
      void passages.screen.tryAct(plugin, { action });
    });
  }, [passages, marks]);

  useEffect(() => {
    const anchor = passages?.sought.peek();
    if (!isSought || !passages || !anchor || !ref.current) return;
    scrollTo(ref.current, anchor);
    passages.sought.value = null;
  }, [passages, isSought]);

  return (
    <div ref={ref} class="passage" data-message={passages ? message : undefined}>
      {children}
    </div>
  );
}

/** Returns a function that takes them away. */
function drawMarks(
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

function scrollTo(element: HTMLElement, anchor: Anchor) {
  const range =
    locate(element, anchor) ?? rangeOf(element, { start: 0, end: element.textContent.length });
  // A tool's output scrolls within the transcript.
  for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
    if (!box.matches("pre, .scroller")) continue;
    const offset = range.getBoundingClientRect().top - box.getBoundingClientRect().top;
    box.scrollBy(0, offset - box.clientHeight / 3);
  }
  flashing.add(range);
  setTimeout(() => flashing.delete(range), FLASH_MS);
}

/** The marks again, for the keyboard. */
export function MarkButtons({ message }: { message: string }) {
  const { passages, marks } = usePassage(message);
  if (!passages || marks.length === 0) return null;
  return (
    <div class="mark-buttons">
      {marks.map(({ plugin, label, action }) => (
        <button
          key={JSON.stringify([plugin, action])}
          type="button"
          class="chip"
          onClick={() => passages.screen.tryAct(plugin, { action })}
        >
          <Highlighter />
          <span>{label}</span>
        </button>
      ))}
    </div>
  );
}

/** The selection actions, for a whole message. */
export function MessageActions({ message }: { message: string }) {
  const screen = useContext(PassageContext)?.screen;
  if (!screen) return null;
  const whole = () => {
    const text = document.querySelector(`[data-message="${message}"]`)?.textContent ?? "";
    return anchorAt(message, text, { start: 0, end: text.length });
  };
  return <SelectionButtons screen={screen} selection={whole} />;
}

interface SelectionProps {
  screen: Passages["screen"];
  selection: () => Anchor | null;
}

export function SelectionButtons({ screen, selection }: SelectionProps) {
  return (
    <>
      {screen.selectionActions.value.map(({ plugin, label, action }) => (
        <button
          key={JSON.stringify([plugin, action])}
          type="button"
          class="button quiet"
          // A press would clear the selection before the click.
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => {
            void screen.tryAct(plugin, { action, selection: selection() });
            getSelection()?.removeAllRanges();
          }}
        >
          <MessageSquareQuote />
          {label}
        </button>
      ))}
    </>
  );
}
