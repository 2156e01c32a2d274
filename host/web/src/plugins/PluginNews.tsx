import { ShieldQuestionMark } from "lucide-preact";
import { awaitedCard, identityOf, pluginList } from "../state/plugins";
import { links } from "../state/route";
import { t } from "../words";
import { Build } from "./Build";

/** What of the plugins page cannot wait for a visit: rebuilds and consents, for as long as they last. */
export function PluginNews() {
  const { plugins = [], consents = [] } = pluginList.state.value ?? {};
  const names = new Set(consents.map((consent) => consent.name));
  const showFirst = () => {
    awaitedCard.value = consents[0]?.id ?? null;
  };
  return (
    <>
      {plugins.map((plugin) => (
        <Build key={identityOf(plugin)} plugin={plugin} />
      ))}
      {names.size > 0 && (
        <div class="note warning" role="status">
          <ShieldQuestionMark />
          <span class="plain">{t().needsConsent([...names].join(", "))}</span>
          <a href={links.plugins} onClick={showFirst}>
            {t().review}
          </a>
        </div>
      )}
    </>
  );
}
