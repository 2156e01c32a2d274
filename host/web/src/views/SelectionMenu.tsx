import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { t } from "../words";
import { anchorAt } from "./anchors";
import { SelectionButtons } from "./Passage";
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
