import { useEffect, useMemo } from "preact/hooks";
import { api, body } from "../api/client";
import { Mirror } from "../api/mirror";
import type { Plugin, Schemas } from "../api/types";
import { toast } from "../state/notes";
import { byIdentity } from "../state/plugins";
import { Fold } from "../ui/Fold";
import { submitting } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { editsOf } from "./edits";
import { SecretField, SettingField, settingFrom } from "./fields";

export function PluginSettings({ plugin }: { plugin: Plugin }) {
  const { name, origin } = plugin;
  const current = useMemo(
    () =>
      new Mirror(() => body(api.GET("/api/plugins/{name}/settings", byIdentity({ name, origin })))),
    [name, origin],
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: they may change whenever the plugin is listed anew
  useEffect(() => void current.load(), [current, plugin]);
  const state = current.state.value;
  // Only a plugin that does not load has none to give, and its card says why.
  if (!state || current.error.value || state.settings.length + state.secrets.length === 0) {
    return null;
  }
  const change = async (changes: Record<string, unknown>) => {
    await api.PATCH("/api/plugins/{name}/settings", { ...byIdentity(plugin), body: changes });
    await current.load();
  };
  const summary = (
    <>
      {t().settings}
      {editsOf(plugin).value.size > 0 && <span class="badge warning">{t().unsaved}</span>}
    </>
  );
  return (
    <Fold class="plugin-settings" summary={summary}>
      <Form {...state} plugin={plugin} change={change} />
    </Fold>
  );
}

type FormProps = Schemas["PluginSettings"] & {
  plugin: Plugin;
  change: (changes: Record<string, unknown>) => Promise<void>;
};

/** Sends only what was edited, so that the rest goes on following its default. */
function Form({ plugin, settings, secrets, change }: FormProps) {
  const edits = editsOf(plugin);
  const task = useTask();
  const forget = (isDone: (key: string, text: string) => boolean) => {
    edits.value = new Map([...edits.value].filter(([key, text]) => !isDone(key, text)));
  };
  const save = async () => {
    const sent = edits.value;
    const changes: [string, unknown][] = [];
    for (const setting of settings) {
      const text = sent.get(setting.key);
      if (text !== undefined) changes.push([setting.key, settingFrom(text, setting)]);
    }
    for (const { key } of secrets) {
      const secret = sent.get(key);
      if (secret !== undefined) changes.push([key, secret.trim()]);
    }
    await change(Object.fromEntries(changes));
    forget((key, text) => sent.get(key) === text);
    toast({ level: "info", source: plugin.name, text: t().saved });
  };
  const editing = (key: string) => ({
    edit: edits.value.get(key),
    onEdit: (text: string) => {
      // An empty field leaves a secret as it is.
      if (text === "" && secrets.some((it) => it.key === key)) forget((it) => it === key);
      else edits.value = new Map(edits.value).set(key, text);
    },
    onUnset: () => task.run(() => change({ [key]: null }).then(() => forget((it) => it === key))),
  });
  return (
    <form class="view-form" onSubmit={submitting(() => task.run(save))}>
      {settings.map((setting) => (
        <SettingField key={setting.key} setting={setting} {...editing(setting.key)} />
      ))}
      {secrets.map((secret) => (
        <SecretField key={secret.key} secret={secret} {...editing(secret.key)} />
      ))}
      <Problem text={task.error} />
      <button
        type="submit"
        class="button primary"
        disabled={edits.value.size === 0}
        aria-busy={task.isBusy}
      >
        {t().save}
      </button>
    </form>
  );
}
