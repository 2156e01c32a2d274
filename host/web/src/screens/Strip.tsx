import { ApprovalCard } from "../conversation/ApprovalCard";
import { PluginNews } from "../plugins/PluginNews";
import { Problem } from "../ui/Notes";
import { NotificationOffer } from "../views/desktop";
import type { Screen } from "../views/screen";
import { t } from "../words";

/** Beneath the top bar: what needs the user, and has no place in a conversation or a panel. */
export function Strip({ screen }: { screen: Screen }) {
  const ofUnseenForks = screen.approvalsOutsidePanels.value.filter((it) => it.session !== it.root);
  return (
    <div class="strip">
      <PluginNews />
      <NotificationOffer />
      {screen.views.value?.map(({ plugin, error }) => (
        <Problem key={plugin} source={plugin} text={error} />
      ))}
      {ofUnseenForks.length > 0 && <p class="muted">{t().forkWaits}</p>}
      {ofUnseenForks.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
    </div>
  );
}
