import { useId } from "preact/hooks";
import type { Schemas } from "../api/types";
import { stored } from "../state/stored";
import { showDialog } from "../ui/dialogs";
import { FolderDialog } from "../ui/FolderDialog";
import { submitting } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import type { Owner } from "./Nodes";

type Value = string | boolean;

/** With its kind, which a new version of the plugin may change. */
const keyOf = ({ kind, name }: Schemas["Field"]) => `${kind}:${name}`;

export function Form({ form, owner }: { form: Schemas["Form"]; owner: Owner }) {
  const { screen, plugin } = owner;
  const { name, target } = form.action;
  // Stored, since a failed render or a change of panel takes the form away.
  const key = `${screen.scope}:${plugin}:form:${JSON.stringify([name, target])}`;
  const entered = stored<Record<string, Value>>(key, {});
  const task = useTask();
  const current = (field: Schemas["Field"]) =>
    entered.value[keyOf(field)] ?? (field.kind === "checkbox" ? false : "");
  const submit = async () => {
    const sent = entered.value;
    const values = Object.fromEntries(form.fields.map((field) => [field.name, current(field)]));
    await screen.act(plugin, { action: form.action, values });
    if (entered.value === sent) entered.value = {};
  };
  return (
    <form class="view-form" onSubmit={submitting(() => task.run(submit))}>
      {form.fields.map((field) => (
        <Field
          key={field.name}
          field={field}
          value={current(field)}
          onChange={(value) => {
            entered.value = { ...entered.value, [keyOf(field)]: value };
          }}
        />
      ))}
      <Problem text={task.error} />
      <button type="submit" class="button primary" aria-busy={task.isBusy}>
        {form.submit}
      </button>
    </form>
  );
}

interface FieldProps {
  field: Schemas["Field"];
  value: Value;
  onChange: (value: Value) => void;
}

function Field({ field, value, onChange }: FieldProps) {
  const id = useId();
  if (typeof value === "boolean") {
    return (
      <label class="checkbox">
        <input type="checkbox" checked={value} onChange={() => onChange(!value)} />
        {field.label}
      </label>
    );
  }
  const browse = () => showDialog(<FolderDialog start={value || "~"} onPick={onChange} />);
  return (
    <div class="field">
      <label for={id}>{field.label}</label>
      <div class="field-row">
        <input
          id={id}
          autocomplete="off"
          spellcheck={field.kind !== "folder"}
          value={value}
          onInput={(event) => onChange(event.currentTarget.value)}
        />
        {field.kind === "folder" && (
          <button type="button" class="button" onClick={browse}>
            {t().browse}
          </button>
        )}
      </div>
    </div>
  );
}
