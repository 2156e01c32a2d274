import { useSignal } from "@preact/signals";
import { useId } from "preact/hooks";
import type { Schemas } from "../api/types";
import { showDialog } from "../ui/dialogs";
import { FolderDialog } from "../ui/FolderDialog";
import { submitting } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import type { Owner } from "./Nodes";

type Value = string | boolean;

export function Form({ form, owner }: { form: Schemas["Form"]; owner: Owner }) {
  const entered = useSignal(new Map<string, Value>());
  const task = useTask();
  const current = ({ name, kind }: Schemas["Field"]) =>
    entered.value.get(name) ?? (kind === "checkbox" ? false : "");
  const submit = async () => {
    const sent = entered.value;
    const values = Object.fromEntries(form.fields.map((field) => [field.name, current(field)]));
    await owner.screen.act(owner.plugin, { action: form.action, values });
    if (entered.value === sent) entered.value = new Map();
  };
  return (
    <form class="view-form" onSubmit={submitting(() => task.run(submit))}>
      {form.fields.map((field) => (
        <Field
          key={field.name}
          field={field}
          value={current(field)}
          onChange={(value) => {
            entered.value = new Map(entered.value).set(field.name, value);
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
