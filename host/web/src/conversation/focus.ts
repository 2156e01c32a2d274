const BOX = ".composer textarea";

export const focusMainComposer = () => document.querySelector<HTMLElement>(`main ${BOX}`)?.focus();

/** For a control that is about to go, and would take the focus with it. */
export function focusComposerNear(control: Element | null) {
  control?.closest(".conversation, main")?.querySelector<HTMLElement>(BOX)?.focus();
}

export function focusOtherComposer() {
  const boxes = [...document.querySelectorAll<HTMLElement>(BOX)];
  boxes.find((box) => box !== document.activeElement && box.checkVisibility())?.focus();
}
