// What the guards of the pointer and of the keys share.

/** Two presses within this time are one gesture. */
export const DOUBLE_PRESS_MS = 500;

/** Pressing one of these again only takes the first press back, so that may be quick. */
export const TOGGLES = "[aria-expanded], [type=checkbox], label:has([type=checkbox])";
const CONTROLS = `button, a, [role=option], ${TOGGLES}`;

export const controlOf = (target: EventTarget | null) =>
  target instanceof Element ? target.closest(CONTROLS) : null;

export function drop(event: Event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

export type Listen = <Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type]) => void,
) => void;
