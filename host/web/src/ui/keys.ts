/** Safari ends a composition before the key that commits it, which it marks only with code 229. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

export const isSubmit = (event: KeyboardEvent) =>
  event.key === "Enter" && !event.shiftKey && !isComposing(event);

/** For a form's `onSubmit`: the page never navigates. */
export const submitting = (action: () => unknown) => (event: Event) => {
  event.preventDefault();
  event.stopPropagation();
  action();
};

export const focusComposer = () => document.querySelector<HTMLElement>("main textarea")?.focus();
