import { useEffect } from "preact/hooks";
import { explain } from "../api/client";
import { onFrame } from "../api/events";
import type { Plugin } from "../api/types";
import { ConsentCard } from "../plugins/ConsentCard";
import { InstallForm } from "../plugins/InstallForm";
import { KeptData } from "../plugins/KeptData";
import { PluginCard } from "../plugins/PluginCard";
import { identityOf, isBundled, keptList, pluginList, shownConsents } from "../state/plugins";
import { Problem } from "../ui/Notes";
import { t } from "../words";
import { TopBar } from "./TopBar";

export function PluginsScreen() {
  useEffect(() => {
    // No frame tells of a new file in the workspace, and a crash comes only as a notice.
    void pluginList.load();
    return onFrame(({ type }) => type === "host.notice" && pluginList.load());
  }, []);
  const plugins = pluginList.state.value?.plugins ?? [];
  // biome-ignore lint/correctness/useExhaustiveDependencies: it may change whenever the plugins are listed anew
  useEffect(() => void keptList.load(), [pluginList.state.value]);
  const listed = new Set(plugins.map(identityOf));
  const error = pluginList.error.value ?? keptList.error.value;
  return (
    <main>
      <TopBar tabTitle={t().plugins}>
        <div class="heading">
          <h1>{t().plugins}</h1>
        </div>
      </TopBar>
      <div class="page">
        <p class="muted">{t().pluginsAbout}</p>
        <InstallForm />
        <Problem text={error ? explain(error) : null} />
        {shownConsents.value
          .filter((consent) => !listed.has(identityOf(consent)))
          .map((consent) => (
            <ConsentCard key={consent.id} consent={consent} />
          ))}
        <Group title={t().added} plugins={plugins.filter((plugin) => !isBundled(plugin))} />
        <KeptData />
        <Group title={t().bundled} plugins={plugins.filter(isBundled)} />
      </div>
    </main>
  );
}

function Group({ title, plugins }: { title: string; plugins: Plugin[] }) {
  if (plugins.length === 0) return null;
  return (
    <>
      <h2 class="group-title">{title}</h2>
      {plugins.map((plugin) => (
        <PluginCard key={identityOf(plugin)} plugin={plugin} />
      ))}
    </>
  );
}
