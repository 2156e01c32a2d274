import { isComposing } from "../ui/keys";
import { controlOf, DOUBLE_PRESS_MS, drop, type Listen, TOGGLES } from "./presses";

interface KeyPress {
  key: string;
  target: EventTarget | null;
}

function doubles(first: KeyPress, second: KeyPress) {
  if (first.key !== second.key) return false;
  const control = controlOf(second.target);
  if (!control) return true;
  // The page never moves the focus from a message box to a control, so the user has done that.
  if (first.target instanceof HTMLTextAreaElement) return false;
  return !(second.target === first.target && control.matches(TOGGLES));
}

/** Drops the repeats of a held Enter or Escape, and the second of a doubled Enter or Space. */
export function guardKeys(listen: Listen) {
  /** The Enter or Space that has just acted. Any other input shows that the user has moved on. */
  let last: KeyPress | undefined;
  let isBreakingLines = false;
  let isSpaceDropped = false;

  listen("keydown", (event) => {
    const { key, repeat, target } = event;
    const isEnter = key === "Enter" && !isComposing(event);
    if (repeat) {
      if ((isEnter && !isBreakingLines) || key === "Escape") drop(event);
      return;
    }
    isBreakingLines = false;
    const isDoubled = last !== undefined && doubles(last, event);
    isSpaceDropped = isDoubled && key === " ";
    if (isDoubled) return drop(event);
    const isPress = isEnter || (key === " " && target instanceof HTMLButtonElement);
    const press = isPress ? { key, target } : undefined;
    last = press;
    if (!press) return;
    setTimeout(() => {
      if (last === press) last = undefined;
    }, DOUBLE_PRESS_MS);
  });
  // Space presses a button as it comes up.
  listen("keyup", (event) => isSpaceDropped && event.key === " " && drop(event));
  listen("input", (event) => {
    last = undefined;
    isBreakingLines = event instanceof InputEvent && event.inputType === "insertLineBreak";
  });
  listen("pointerdown", () => {
    last = undefined;
  });
}
