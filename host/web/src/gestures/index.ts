// One gesture acts on one thing that was seen. When a control has done its work, another often takes
// its place or its focus, and the rest of a double click or a held key would act on that one. Such
// presses are dropped here, before any control hears of them.

import { guardKeys } from "./keys";
import { guardPointer } from "./pointer";
import type { Listen } from "./presses";

/** Lasts until the returned function is called. */
export function guardGestures() {
  const listening = new AbortController();
  const listen: Listen = (type, listener) =>
    addEventListener(type, listener, { capture: true, signal: listening.signal });
  const changes = new MutationObserver(guardPointer(listen));
  changes.observe(document.body, { childList: true, characterData: true, subtree: true });
  guardKeys(listen);
  return () => {
    listening.abort();
    changes.disconnect();
  };
}
