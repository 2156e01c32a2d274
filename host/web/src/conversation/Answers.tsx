// The controls that answer an approval, or each form of a plugin's question.

import { useState } from "preact/hooks";
import type { Approval, Schemas } from "../api/types";
import { stored } from "../state/stored";
import { submitting } from "../ui/keys";
import { Picker } from "../ui/Picker";
import { spelledOut } from "../ui/printable";
import { t } from "../words";

export type Decide = (decision: Schemas["Decision"]) => void;

interface Props {
  approval: Approval;
  decide: Decide;
}

export function Answers({ approval, decide }: Props) {
  const [remember, setRemember] = useState<Schemas["Remember"]>("once");
  const button = (label: string, decision: Schemas["Decision"], kind = "") => (
    <button key={label} type="button" class={`button ${kind}`} onClick={() => decide(decision)}>
      {label}
    </button>
  );
  const skip = button(t().skip, { allow: false }, "quiet");
  switch (approval.form?.type) {
    case "confirm":
      return (
        <div class="buttons">
          {button(t().yes, { allow: true }, "primary")}
          {button(t().no, { allow: false })}
        </div>
      );
    case "choose":
      return (
        <div class="buttons">
          {[...new Set(approval.form.choices)].map((text) =>
            button(spelledOut(text), { allow: true, text }),
          )}
          {skip}
        </div>
      );
    case "input":
      return (
        <div class="buttons">
          <TypedAnswer approval={approval} decide={decide} />
          {skip}
        </div>
      );
    default:
      return (
        <div class="buttons">
          {button(t().allow, { allow: true, remember }, "primary")}
          {button(t().deny, { allow: false })}
          <Picker
            label={t().remember}
            value={remember}
            options={t().rememberFor}
            onPick={setRemember}
          />
        </div>
      );
  }
}

function TypedAnswer({ approval, decide }: Props) {
  const text = stored(`${approval.session}:${approval.id}:answer`, "");
  return (
    <form class="field-row" onSubmit={submitting(() => decide({ allow: true, text: text.value }))}>
      <input
        aria-label={approval.shown.text}
        autocomplete="off"
        value={text.value}
        onInput={(event) => {
          text.value = event.currentTarget.value;
        }}
      />
      <button type="submit" class="button primary" disabled={!text.value.trim()}>
        {t().answer}
      </button>
    </form>
  );
}
