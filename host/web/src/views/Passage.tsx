import { Highlighter } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { drawMarks, scrollToPassage } from "./highlights";
import { usePassage } from "./passages";

/** The text of a message, where plugins' marks are drawn. */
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
    scrollToPassage(ref.current, anchor);
    passages.sought.value = null;
  }, [passages, isSought]);

  return (
    <div ref={ref} class="passage" data-message={passages ? message : undefined}>
      {children}
    </div>
  );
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
