import { useState } from "preact/hooks";
import { api } from "../api/client";
import type { Consent, Plugin } from "../api/types";
import { toast } from "../state/notes";
import {
  announce,
  byIdentity,
  identityOf,
  isBundled,
  pluginList,
  shownConsents,
} from "../state/plugins";
import { showDialog } from "../ui/dialogs";
import { Fold } from "../ui/Fold";
import { Problem } from "../ui/Notes";
import { spelledOut } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { Build } from "./Build";
import { ConsentCard } from "./ConsentCard";
import { Grants } from "./Grants";
import { KeptOffers } from "./KeptData";
import { Log } from "./Log";
import { PluginSettings } from "./PluginSettings";
import { Progress } from "./Progress";
import { RemoveDialog } from "./RemoveDialog";
import { useAwaited } from "./useAwaited";

export function PluginCard({ plugin }: { plugin: Plugin }) {
  const { name, version, origin, description, enabled, quarantined } = plugin;
  const task = useTask();
  const consent = shownConsents.value.find((it) => identityOf(it) === identityOf(plugin));
  const card = useAwaited(identityOf(plugin));
  const isAllowed = !plugin.awaits_consent;
  return (
    <section ref={card} class="card plugin" aria-label={name}>
      <div class="plugin-head">
        <h3>{name}</h3>
        <span class="muted">{spelledOut(version)}</span>
        {plugin.build && <span class="badge primary">{t().watched}</span>}
        {quarantined && <span class="badge danger">{t().quarantined}</span>}
        {!isAllowed && <span class="badge warning">{t().notAllowed}</span>}
        {isAllowed && (
          <button
            type="button"
            class="switch"
            role="switch"
            aria-checked={enabled}
            onClick={() => task.run(() => order(plugin, enabled ? "disable" : "enable"))}
          >
            {enabled ? t().enabled : t().disabled}
          </button>
        )}
      </div>
      {description && <p>{description}</p>}
      <Build plugin={plugin} />
      {[...plugin.problems, task.error].map((problem) => (
        <Problem key={problem} text={problem} />
      ))}
      {consent && <ConsentCard key={consent.id} consent={consent} />}
      {!consent && !isAllowed && <Declined plugin={plugin} />}
      <KeptOffers plugin={plugin} />
      {isAllowed && (
        <>
          <dl>
            <dt>{t().may}</dt>
            <dd>
              <Grants grants={plugin.permissions} />
            </dd>
            <Names label={t().commands} names={plugin.commands.map((it) => `/${it.name}`)} />
            <Names label={t().tools} names={plugin.tools} />
            <Names label={t().from} names={isBundled(plugin) ? [] : [spelledOut(origin)]} />
          </dl>
          <PluginSettings plugin={plugin} />
          <div class="plugin-foot">
            <Fold class="folded-text" summary={t().log}>
              <Log plugin={plugin} />
            </Fold>
            <Actions plugin={plugin} />
          </div>
        </>
      )}
    </section>
  );
}

async function order(plugin: Plugin, verb: "enable" | "disable" | "restart") {
  await api.POST(`/api/plugins/{name}/${verb}`, byIdentity(plugin));
  if (verb === "restart") toast({ level: "info", source: plugin.name, text: t().restarted });
  await pluginList.load();
}

function Actions({ plugin }: { plugin: Plugin }) {
  const { name, enabled, quarantined, installed } = plugin;
  const task = useTask();
  const [progress, setProgress] = useState("");
  const button = (label: string, action: () => Promise<unknown>) => (
    <button type="button" class="button quiet" onClick={() => task.run(action)}>
      <span>{label}</span>
    </button>
  );
  const change = (verb: "update" | "rollback") => () => {
    setProgress(verb === "update" ? t().fetching : t().compiling(name));
    const answer = api.POST(`/api/plugins/{name}/${verb}`, byIdentity(plugin));
    return announce(answer).finally(() => setProgress(""));
  };
  const previous = installed?.previous_version;
  return (
    <>
      <div class="plugin-actions" aria-busy={task.isBusy}>
        {enabled && !quarantined && button(t().restart, () => order(plugin, "restart"))}
        {enabled && quarantined && button(t().liftQuarantine, () => order(plugin, "enable"))}
        {installed && button(t().update, change("update"))}
        {previous && button(t().rollBack(previous), change("rollback"))}
        {installed && button(t().remove, async () => showDialog(<RemoveDialog plugin={plugin} />))}
      </div>
      {progress && <Progress text={progress} />}
      <Problem text={task.error} />
    </>
  );
}

/** One in the workspace that the user has said no to. They can still change their mind. */
function Declined({ plugin }: { plugin: Plugin }) {
  const { awaits_consent: id, name, version, origin, permissions: grants } = plugin;
  if (!id) return null;
  const consent: Consent = { id, reason: "workspace", name, version, origin, grants };
  return (
    <Fold class="declined" summary={t().review}>
      <ConsentCard key={id} consent={consent} />
    </Fold>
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
