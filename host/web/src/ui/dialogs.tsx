import { signal, useSignal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { t } from "../words";
import { submitting } from "./keys";
import { Problem } from "./Notes";
import { useTask } from "./useTask";

const shown = signal<VNode | null>(null);

export const Dialogs = () => shown.value;

export function showDialog(dialog: VNode) {
  shown.value = dialog;
}

/** Opens the `<dialog>` that is given `dialog` as its ref. */
export function useModal() {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  return { dialog, close: () => dialog.current?.close() };
}

interface DialogProps {
  title: string;
  submit: string;
  isDanger?: boolean;
  /** The dialog stays, with the error, if this fails. */
  onSubmit: () => Promise<unknown>;
  children?: ComponentChildren;
}

export function Dialog({ title, submit, isDanger, onSubmit, children }: DialogProps) {
  const { dialog, close } = useModal();
  const task = useTask();
  return (
    <dialog
      ref={dialog}
      aria-label={title}
      onClose={() => {
        shown.value = null;
      }}
    >
      <form onSubmit={submitting(() => task.run(() => onSubmit().then(close)))}>
        <h2>{title}</h2>
        {children}
        <Problem text={task.error} />
        <div class="buttons end">
          <button type="button" class="button" onClick={close}>
            {t().cancel}
          </button>
          <button type="submit" class={`button ${isDanger ? "danger" : "primary"}`}>
            {submit}
          </button>
        </div>
      </form>
    </dialog>
  );
}

interface TextDialogProps {
  title: string;
  label: string;
  initial: string;
  onSubmit: (text: string) => Promise<unknown>;
}

export function TextDialog({ title, label, initial, onSubmit }: TextDialogProps) {
  const text = useSignal(initial);
  return (
    <Dialog title={title} submit={t().save} onSubmit={() => onSubmit(text.value.trim())}>
      <label class="field">
        {label}
        <input
          required
          value={text.value}
          onFocus={(event) => event.currentTarget.select()}
          onInput={(event) => {
            text.value = event.currentTarget.value;
          }}
        />
      </label>
    </Dialog>
  );
}
