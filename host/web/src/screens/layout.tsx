import { computed, signal } from "@preact/signals";
import { PanelLeft } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { approvalList } from "../state/host";
import { route } from "../state/route";
import { stored } from "../state/stored";
import { IconButton } from "../ui/buttons";
import { t } from "../words";

/** As in layout.css. Below it, the sidebar lies over the page and starts closed. */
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

export function TopBar({ children }: { children?: ComponentChildren }) {
  return (
    <header class="bar top-bar">
      {!hasSidebar.value && (
        <IconButton icon={PanelLeft} label={t().showSessions} onClick={() => showSidebar(true)} />
      )}
      {children}
    </header>
  );
}

/** The tab shows a waiting approval, for a user who is elsewhere. */
export function useTitle(title: string) {
  const asks = Boolean(approvalList.state.value?.approvals.length);
  const full = `${asks ? `● ${t().needsApproval} · ` : ""}${title} · Sideroom`;
  useEffect(() => {
    document.title = full;
  }, [full]);
}
