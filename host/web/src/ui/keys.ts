/** Safari ends a composition before the key that commits it, which it marks only with code 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** Such a late Enter would otherwise submit a form, or break a line. */
export function ignoreLateCommit(event: KeyboardEvent) {
  if (event.key === "Enter" && isComposing(event) && !event.isComposing) event.preventDefault();
}

export const isSubmit = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !isComposing(event);

export const sidewaysStep = ({ key }: KeyboardEvent) =>
  key === "ArrowRight" ? 1 : key === "ArrowLeft" ? -1 : 0;

/** For a form's `onSubmit`: the page never navigates. */
export const submitting = (action: () => unknown) => (event: Event) => {
  event.preventDefault();
  event.stopPropagation();
  action();
};
