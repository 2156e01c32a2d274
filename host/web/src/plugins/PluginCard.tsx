import { api } from "../api/client";
import type { Consent, Plugin } from "../api/types";
import { toast } from "../state/notes";
import { announce, byName, identityOf, isBundled, pluginList } from "../state/plugins";
import { showDialog } from "../ui/dialogs";
import { Fold } from "../ui/Fold";
import { Problem } from "../ui/Notes";
import { spelledOut } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { Build } from "./Build";
import { ConsentCard } from "./ConsentCard";
import { Grants } from "./Grants";
import { Log } from "./Log";
import { PluginSettings } from "./PluginSettings";
import { RemoveDialog } from "./RemoveDialog";

type Task = ReturnType<typeof useTask>;

export function PluginCard({ plugin }: { plugin: Plugin }) {
  const { name, version, origin, description, enabled, quarantined } = plugin;
  const task = useTask();
  const consent = pluginList.state.value?.consents.find(
    (it) => identityOf(it) === identityOf(plugin),
  );
  const isAllowed = !plugin.awaits_consent;
  return (
    <section class="card plugin" aria-label={name}>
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
            onClick={() => task.run(() => order(name, enabled ? "disable" : "enable"))}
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
              <Log name={name} />
            </Fold>
            <Actions plugin={plugin} task={task} />
          </div>
        </>
      )}
    </section>
  );
}

async function order(name: string, verb: "enable" | "disable" | "restart") {
  await api.POST(`/api/plugins/{name}/${verb}`, byName(name));
  if (verb === "restart") toast({ level: "info", source: name, text: t().restarted });
  await pluginList.load();
}

function Actions({ plugin, task }: { plugin: Plugin; task: Task }) {
  const { name, enabled, quarantined, installed } = plugin;
  const button = (label: string, action: () => Promise<unknown>) => (
    <button type="button" class="button quiet" onClick={() => task.run(action)}>
      <span>{label}</span>
    </button>
  );
  const change = (verb: "update" | "rollback") => () =>
    announce(api.POST(`/api/plugins/{name}/${verb}`, byName(name)));
  const previous = installed?.previous_version;
  return (
    <div class="plugin-actions" aria-busy={task.isBusy}>
      {enabled && !quarantined && button(t().restart, () => order(name, "restart"))}
      {enabled && quarantined && button(t().liftQuarantine, () => order(name, "enable"))}
      {installed && button(t().update, change("update"))}
      {previous && button(t().rollBack(previous), change("rollback"))}
      {installed && button(t().remove, async () => showDialog(<RemoveDialog name={name} />))}
    </div>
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
