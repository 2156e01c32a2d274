import { useSignal } from "@preact/signals";
import { useEffect, useMemo } from "preact/hooks";
import { api, body, explain } from "../api/client";
import { onFrame } from "../api/events";
import { Mirror } from "../api/mirror";
import type { Schemas } from "../api/types";
import { toast } from "../state/notes";
import { Fold } from "../ui/Fold";
import { Problem } from "../ui/Notes";
import { withoutEscapes } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { TopBar, useTitle } from "./layout";

export function Plugins() {
  const list = useMemo(() => new Mirror(() => body(api.GET("/api/plugins"))), []);
  useEffect(() => list.follow(), [list]);
  // A plugin's crash comes as a notice.
  useEffect(
    () => onFrame(({ type }) => (type === "host.plugins" || type === "host.notice") && list.load()),
    [list],
  );
  useTitle(t().plugins);
  return (
    <main>
      <TopBar>
        <div class="heading">
          <h1>{t().plugins}</h1>
        </div>
      </TopBar>
      <div class="page">
        <p class="muted">{t().pluginsAbout}</p>
        <Problem text={list.error.value ? explain(list.error.value) : null} />
        {list.state.value?.plugins.map((plugin) => (
          <Plugin
            key={`${plugin.name}@${plugin.origin}`}
            plugin={plugin}
            reload={() => list.load()}
          />
        ))}
      </div>
    </main>
  );
}

function Plugin({ plugin, reload }: { plugin: Schemas["PluginInfo"]; reload: () => unknown }) {
  const { name, version, origin, enabled, quarantined, permissions, commands, tools } = plugin;
  const buildError = plugin.build?.state === "failed" ? plugin.build.message : null;
  const task = useTask();
  const order = (verb: "enable" | "disable" | "restart") =>
    task.run(async () => {
      await api.POST(`/api/plugins/{name}/${verb}`, { params: { path: { name } } });
      if (verb === "restart") toast({ level: "info", source: name, text: t().restarted });
      await reload();
    });
  return (
    <section class="card plugin" aria-label={name}>
      <div class="plugin-head">
        <h2>{name}</h2>
        <span class="muted">{version}</span>
        <span class="badge">{origin === "bundled" ? t().bundled : origin}</span>
        {plugin.build?.state === "building" && <span class="badge primary">{t().building}</span>}
        {quarantined && <span class="badge danger">{t().quarantined}</span>}
        <button
          type="button"
          class="switch"
          role="switch"
          aria-checked={enabled}
          onClick={() => order(enabled ? "disable" : "enable")}
        >
          {enabled ? t().enabled : t().disabled}
        </button>
      </div>
      <p>{plugin.description}</p>
      {[buildError, ...plugin.problems, task.error].map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      <dl>
        <dt>{t().may}</dt>
        <dd>
          <ul>
            {permissions.map(({ name, meaning }) => (
              <li key={name}>{t().permissions[name] ?? meaning}</li>
            ))}
            {permissions.length === 0 && <li>{t().mayNothing}</li>}
          </ul>
        </dd>
        <Names label={t().commands} names={commands.map((command) => `/${command.name}`)} />
        <Names label={t().tools} names={tools} />
      </dl>
      <div class="plugin-foot">
        <Fold class="folded-text" summary={t().log}>
          <Log name={name} />
        </Fold>
        {enabled && (
          <button
            type="button"
            class="button quiet"
            onClick={() => order(quarantined ? "enable" : "restart")}
          >
            {quarantined ? t().liftQuarantine : t().restart}
          </button>
        )}
      </div>
    </section>
  );
}

function Names({ label, names }: { label: string; names: string[] }) {
  if (names.length === 0) return null;
  return (
    <>
      <dt>{label}</dt>
      <dd class="buttons">
        {names.map((name) => (
          <code key={name}>{name}</code>
        ))}
      </dd>
    </>
  );
}

function Log({ name }: { name: string }) {
  const text = useSignal("");
  const task = useTask();
  const read = () =>
    task.run(async () => {
      const log = await body(api.GET("/api/plugins/{name}/log", { params: { path: { name } } }));
      text.value = withoutEscapes(log.text) || t().emptyLog;
    });
  // biome-ignore lint/correctness/useExhaustiveDependencies: once, when the fold opens
  useEffect(() => void read(), []);
  return (
    <>
      <Problem text={task.error} />
      <pre class="tool-output" tabIndex={0}>
        {text.value}
      </pre>
      <button type="button" class="button" onClick={read}>
        {t().refresh}
      </button>
    </>
  );
}
