import type { Mode, Schemas } from "../api/types";
import { models } from "../state/host";
import type { LiveSession } from "../state/live-session";
import { report } from "../state/notes";
import { showDialog, TextDialog } from "../ui/dialogs";
import { Picker } from "../ui/Picker";
import { t } from "../words";

/** No model's name has a space. */
const OTHER = " ";

interface Props {
  model: string;
  effort?: string | null;
  /** Left out where the user cannot change it. */
  mode?: Mode;
  onChange: (change: Schemas["SettingsChange"]) => Promise<unknown>;
}

export function Settings({ model, effort, mode, onChange }: Props) {
  const change = (change: Schemas["SettingsChange"]) => onChange(change).catch(report);
  const names = new Set([...(models.state.value?.models ?? []), model]);
  const options = {
    ...Object.fromEntries([...names].map((it) => [it, it])),
    [OTHER]: t().otherModel,
  };
  const askForModel = () =>
    showDialog(
      <TextDialog
        title={t().model}
        label={t().modelName}
        initial={model}
        onSubmit={(model) => onChange({ model })}
      />,
    );
  return (
    <>
      <Picker<string>
        label={t().model}
        value={model}
        options={options}
        onPick={(model) => (model === OTHER ? askForModel() : change({ model }))}
      />
      {mode && (
        <>
          <Picker<string>
            label={t().effort}
            value={effort ?? ""}
            options={t().efforts}
            onPick={(effort) => change({ effort })}
          />
          <Picker
            class={mode}
            label={t().mode}
            value={mode}
            options={t().modes}
            onPick={(mode) => change({ mode })}
          />
        </>
      )}
    </>
  );
}

export function SessionSettings({
  session,
  modelOnly,
}: {
  session: LiveSession;
  modelOnly?: true;
}) {
  if (!session.model.value) return null;
  return (
    <Settings
      model={session.model.value}
      effort={session.effort.value}
      mode={modelOnly ? undefined : session.posture.value?.mode}
      onChange={(change) => session.configure(change)}
    />
  );
}
