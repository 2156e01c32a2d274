import { useState } from "preact/hooks";
import type { Rule, Schemas } from "../api/types";
import { submitting } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { Picker } from "../ui/Picker";
import { useTask } from "../ui/useTask";
import { t } from "../words";

const EXAMPLES = { host: "pypi.org", port: "5432", read: "~/.config/tool" };
const HIGHEST_PORT = 65535;

type Kind = keyof typeof EXAMPLES;

function ruleOf(type: Kind, text: string): Rule {
  if (type === "host") return { type, host: text };
  if (type === "read") return { type, path: text };
  const port = /^\d+$/.test(text) ? Number(text) : 0;
  if (port < 1 || port > HIGHEST_PORT) throw new Error(t().notAPort);
  return { type, port };
}

export function NewRuleForm({
  onAdd,
}: {
  onAdd: (added: Schemas["NewPermission"]) => Promise<unknown>;
}) {
  const [kind, setKind] = useState<Kind>("host");
  const [remember, setRemember] = useState<"session" | "workspace">("workspace");
  const [text, setText] = useState("");
  const task = useTask();
  const add = async () => {
    await onAdd({ rule: ruleOf(kind, text.trim()), remember });
    setText((now) => (now === text ? "" : now));
  };
  const { session, workspace } = t().permissionScopes;
  return (
    <form aria-label={t().allowMore} onSubmit={submitting(() => text.trim() && task.run(add))}>
      <div class="buttons">
        <h3>{t().allowMore}</h3>
        <Picker label={t().ruleKind} value={kind} options={t().ruleKinds} onPick={setKind} />
        <Picker
          label={t().ruleScope}
          value={remember}
          options={{ session, workspace }}
          onPick={setRemember}
        />
      </div>
      <div class="field-row">
        <input
          required
          aria-label={t().ruleKinds[kind]}
          autocomplete="off"
          autocapitalize="off"
          spellcheck={false}
          placeholder={EXAMPLES[kind]}
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <button type="submit" class="button primary" aria-busy={task.isBusy}>
          {t().add}
        </button>
      </div>
      <Problem text={task.error} />
    </form>
  );
}
