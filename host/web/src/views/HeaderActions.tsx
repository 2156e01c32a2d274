import { awaitsUser } from "../state/host";
import { t } from "../words";
import { conversationsIn, type Owned, type Screen } from "./screen";

/** Buttons in a session's header, and chips on the new-session page. */
export function HeaderActions({ screen }: { screen: Screen }) {
  return (
    <>
      {screen.headerActions.value.map(({ plugin, label, panel: id, badge }) => {
        const panel = screen.panels.value.find((it) => it.plugin === plugin && it.id === id);
        const isOpen = panel !== undefined && panel === screen.openPanel.value;
        return (
          <button
            key={`${plugin}/${id}`}
            type="button"
            class="chip"
            title={plugin}
            aria-expanded={isOpen}
            onClick={() => (isOpen ? screen.hide() : screen.summon(plugin, id))}
          >
            <span>{label}</span>
            {badge && <span class="count">{badge}</span>}
            <Attention panel={panel} />
          </button>
        );
      })}
    </>
  );
}

/** A dot, while a conversation in the panel waits for the user. */
export function Attention({ panel }: { panel?: Owned<"panel"> }) {
  const asks = conversationsIn(panel?.children ?? []).some((it) => awaitsUser(it.session));
  return asks ? <span class="dot asking" role="img" aria-label={t().waitsForYou} /> : null;
}
