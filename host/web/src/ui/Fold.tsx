import { ChevronRight } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";

interface Props {
  class: string;
  summary: ComponentChildren;
  /** Until the user opens or closes it. */
  isOpen?: boolean;
  /** Opens it even if the user has closed it. */
  isHeldOpen?: boolean;
  /** Shown while it is closed. */
  preview?: ComponentChildren;
  children: ComponentChildren;
}

/** Draws its content only while it is open. */
export function Fold({
  class: kind,
  summary,
  isOpen = false,
  isHeldOpen,
  preview,
  children,
}: Props) {
  const [choice, setChoice] = useState<boolean | null>(null);
  if (isHeldOpen && !choice) setChoice(true);
  const open = choice ?? isOpen;
  return (
    <div class={`fold ${kind}`}>
      <button type="button" class="fold-head" aria-expanded={open} onClick={() => setChoice(!open)}>
        <ChevronRight class="chevron" />
        {summary}
      </button>
      {open ? <div class="fold-body">{children}</div> : preview}
    </div>
  );
}
