import { useSignal } from "@preact/signals";
import { explain } from "../api/client";

/** Runs one request at a time for a control, and keeps its failure to show beside it. */
export function useTask() {
  const isBusy = useSignal(false);
  const error = useSignal("");
  const run = async (task: () => Promise<unknown>) => {
    if (isBusy.peek()) return;
    isBusy.value = true;
    error.value = "";
    try {
      await task();
    } catch (failure) {
      error.value = explain(failure);
    } finally {
      isBusy.value = false;
    }
  };
  return { isBusy: isBusy.value, error: error.value, run };
}
