import { PanelLeft } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { pendingApprovals } from "../state/host";
import { hasSidebar, showSidebar } from "../state/sidebar";
import { IconButton } from "../ui/buttons";
import { t } from "../words";

/** `tabTitle` names the browser's tab, which also tells a user who is elsewhere that something waits. */
export function TopBar({ tabTitle, children }: { tabTitle: string; children?: ComponentChildren }) {
  const flag = pendingApprovals.value.length > 0 ? `● ${t().waitsForYou} · ` : "";
  useEffect(() => {
    document.title = `${flag}${tabTitle} · Sideroom`;
  }, [flag, tabTitle]);
  return (
    <header class="bar top-bar">
      {!hasSidebar.value && (
        <IconButton icon={PanelLeft} label={t().showSessions} onClick={() => showSidebar(true)} />
      )}
      {children}
    </header>
  );
}
