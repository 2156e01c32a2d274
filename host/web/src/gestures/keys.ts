import { isComposing } from "../ui/keys";
import { controlOf, DOUBLE_PRESS_MS, drop, type Listen, TOGGLES } from "./presses";

/** Drops the repeats of a held Enter or Escape, and the second of a doubled Enter or Space. */
export function guardKeys(listen: Listen) {
  /** The Enter or Space that has just acted. Any other input shows that the user has moved on. */
  let last: { key: string; control: Element | null } | undefined;
  let isBreakingLines = false;
  let isSpaceDropped = false;

  listen("keydown", (event) => {
    const { key, repeat, target } = event;
    const control = controlOf(target);
    const isEnter = key === "Enter" && !isComposing(event);
    if (repeat) {
      if ((isEnter && !isBreakingLines) || key === "Escape") drop(event);
      return;
    }
    isBreakingLines = false;
    const isDoubled = last?.key === key && !(control === last.control && control?.matches(TOGGLES));
    isSpaceDropped = isDoubled && key === " ";
    if (isDoubled) return drop(event);
    const isPress = isEnter || (key === " " && control?.matches("button"));
    const press = isPress ? { key, control } : undefined;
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
