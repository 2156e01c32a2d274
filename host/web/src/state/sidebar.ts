import { computed, signal } from "@preact/signals";
import { route } from "./route";
import { stored } from "./stored";

/** As in sidebar.css. Below it, the sidebar lies over the page and starts closed. */
const wide = matchMedia("(min-width: 1100px)");
const isWide = signal(wide.matches);
wide.addEventListener("change", () => {
  isWide.value = wide.matches;
});
const isDocked = stored("sidebar", true);
const isDrawnOut = signal(false);
route.subscribe(() => {
  isDrawnOut.value = false;
});

export const hasSidebar = computed(() => (isWide.value ? isDocked : isDrawnOut).value);
export const isSidebarOver = computed(() => !isWide.value && isDrawnOut.value);

export function showSidebar(isShown: boolean) {
  (isWide.value ? isDocked : isDrawnOut).value = isShown;
}
