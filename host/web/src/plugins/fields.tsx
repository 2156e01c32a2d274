// The controls for a plugin's settings and secrets. A setting has the type of its default, and is
// edited as text: a string as it is, and anything else as JSON.

import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import type { Schemas } from "../api/types";
import { t } from "../words";

type Setting = Schemas["SettingInfo"];

interface Editing {
  /** What the user has typed and not saved. */
  edit?: string;
  onEdit: (text: string) => void;
  onUnset: () => void;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

export function settingFrom(text: string, { key, default: usual }: Setting): unknown {
  if (typeof usual === "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(t().notLike(key, textOf(usual)));
  }
}

export function SettingField({ setting, edit, onEdit, onUnset }: Editing & { setting: Setting }) {
  const id = useId();
  const [usual, stored] = [textOf(setting.default), textOf(setting.value)];
  const text = edit ?? stored;
  const shared = { id, "aria-describedby": `${id}-about` };
  const typed = {
    ...shared,
    value: text,
    spellcheck: false,
    onInput: (event: { currentTarget: { value: string } }) => onEdit(event.currentTarget.value),
  };
  const control = () => {
    if (typeof setting.default === "boolean") {
      const isOn = text === "true";
      return (
        <input {...shared} type="checkbox" checked={isOn} onChange={() => onEdit(`${!isOn}`)} />
      );
    }
    // An input would drop the line breaks.
    if (typeof setting.default === "object" || `${usual}${stored}`.includes("\n")) {
      return <textarea {...typed} rows={1} />;
    }
    return <input {...typed} autocomplete="off" />;
  };
  const isFromFile = !setting.is_chosen && setting.configured != null;
  return (
    <Row id={id} name={setting.key} about={[setting.description, isFromFile && t().fromConfig]}>
      {control()}
      {setting.is_chosen && (
        <button
          type="button"
          class="button"
          title={textOf(setting.configured ?? setting.default)}
          onClick={onUnset}
        >
          {t().reset}
        </button>
      )}
    </Row>
  );
}

export function SecretField(props: Editing & { secret: Schemas["SecretInfo"] }) {
  const { secret, edit = "", onEdit, onUnset } = props;
  const id = useId();
  const about = [
    secret.description,
    t().secretGoes(secret.hosts.join(", ")),
    secret.is_set && !secret.is_chosen && t().fromConfig,
  ];
  return (
    <Row id={id} name={secret.key} about={about}>
      <input
        id={id}
        aria-describedby={`${id}-about`}
        type="password"
        autocomplete="new-password"
        placeholder={secret.is_set ? t().secretSet : t().secretUnset}
        value={edit}
        onInput={(event) => onEdit(event.currentTarget.value)}
      />
      {secret.is_chosen && (
        <button type="button" class="button" onClick={onUnset}>
          {t().erase}
        </button>
      )}
    </Row>
  );
}

function Row(props: {
  id: string;
  name: string;
  about: (string | false)[];
  children: ComponentChildren;
}) {
  return (
    <div class="setting">
      <div>
        <label for={props.id}>
          <code>{props.name}</code>
        </label>
        <p id={`${props.id}-about`} class="muted plain">
          {props.about.filter(Boolean).join("\n")}
        </p>
      </div>
      <div class="field-row">{props.children}</div>
    </div>
  );
}
