// Plugins' selection actions: in a menu at the selected text, and beneath each whole message.

import { useSignal } from "@preact/signals";
import { MessageSquareQuote } from "lucide-preact";
import { useContext, useEffect } from "preact/hooks";
import type { Anchor } from "../api/types";
import { t } from "../words";
import { anchorAt } from "./anchors";
import { PassageContext } from "./passages";
import { rangeOf, spanOf } from "./ranges";
import type { Screen } from "./screen";

/** Of a selection that crosses messages, the part in the first one counts. */
function selected() {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return null;
  const range = selection.getRangeAt(0);
  for (const element of document.querySelectorAll<HTMLElement>("[data-message]")) {
    if (!range.intersectsNode(element)) continue;
    const span = spanOf(element, range);
    const anchor = anchorAt(element.dataset.message ?? "", element.textContent, span);
    if (!anchor) continue;
    const box = rangeOf(element, span).getBoundingClientRect();
    const frame = element.closest(".scroller")?.getBoundingClientRect() ?? box;
    if (box.bottom < frame.top || box.top > frame.bottom) return null;
    return { anchor, x: box.left + box.width / 2, y: Math.min(box.bottom, frame.bottom - 40) };
  }
  return null;
}

export function SelectionMenu({ screen }: { screen: Screen }) {
  const current = useSignal<ReturnType<typeof selected>>(null);
  useEffect(() => {
    const listening = new AbortController();
    let isDragging = false;
    const update = (event: Event) => {
      if (event.type === "mousedown") {
        isDragging = !(event.target as Element).closest(".selection-menu");
      }
      if (event.type === "mouseup") isDragging = false;
      current.value = isDragging ? null : selected();
    };
    for (const type of ["selectionchange", "mousedown", "mouseup", "scroll"]) {
      document.addEventListener(type, update, { capture: true, signal: listening.signal });
    }
    return () => listening.abort();
  }, [current]);

  if (!current.value || screen.selectionActions.value.length === 0) return null;
  const { anchor, x, y } = current.value;
  return (
    <div
      class="selection-menu"
      role="toolbar"
      aria-label={t().selection}
      style={{ "--x": `${x}px`, "--y": `${y}px` }}
    >
      <SelectionButtons screen={screen} selection={() => anchor} />
    </div>
  );
}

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
  screen: Screen;
  selection: () => Anchor | null;
}

function SelectionButtons({ screen, selection }: SelectionProps) {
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
