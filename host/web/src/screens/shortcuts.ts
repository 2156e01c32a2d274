import { focusOtherComposer } from "../conversation/focus";
import { newSessionLink } from "../state/host";
import { go } from "../state/route";
import { showSidebar } from "../state/sidebar";
import { ignoreLateCommit } from "../ui/keys";

/** The keys that work on every screen, until the returned function is called. */
export function followKeys() {
  const listening = new AbortController();
  addEventListener("keydown", ignoreLateCommit, { signal: listening.signal });
  addEventListener("keydown", onShortcut, { signal: listening.signal });
  return () => listening.abort();
}

function onShortcut(event: KeyboardEvent) {
  if (!(event.ctrlKey || event.metaKey) || event.altKey) return;
  const key = event.key.toLowerCase();
  if (key === "k" && !event.shiftKey) focusSearch();
  else if (key === "o" && event.shiftKey) go(newSessionLink.value);
  else if (key === ".") focusOtherComposer();
  else return;
  event.preventDefault();
}

function focusSearch() {
  showSidebar(true);
  requestAnimationFrame(() => document.querySelector<HTMLElement>(".search input")?.focus());
}
