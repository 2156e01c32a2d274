// The controls that answer an approval, or each form of a plugin's question.

import { useState } from "preact/hooks";
import type { Approval, Schemas } from "../api/types";
import { submitting } from "../ui/keys";
import { Picker } from "../ui/Picker";
import { unmasked } from "../ui/printable";
import { t } from "../words";

export type Decide = (decision: Schemas["Decision"]) => void;

export function Answers({ approval, decide }: { approval: Approval; decide: Decide }) {
  const { form, shown } = approval;
  const [remember, setRemember] = useState<Schemas["Remember"]>("once");
  const [text, setText] = useState("");
  const yes = (label: string) => (
    <button type="button" class="button primary" onClick={() => decide({ allow: true, remember })}>
      {label}
    </button>
  );
  const no = (label: string) => (
    <button type="button" class="button" onClick={() => decide({ allow: false })}>
      {label}
    </button>
  );
  switch (form?.type) {
    case "confirm":
      return (
        <div class="buttons">
          {yes(t().yes)}
          {no(t().no)}
        </div>
      );
    case "choose":
      return (
        <div class="buttons">
          {[...new Set(form.choices)].map((choice) => (
            <button
              key={choice}
              type="button"
              class="button primary"
              onClick={() => decide({ allow: true, text: choice })}
            >
              {unmasked(choice)}
            </button>
          ))}
          {no(t().skip)}
        </div>
      );
    case "input":
      return (
        <form class="buttons" onSubmit={submitting(() => decide({ allow: true, text }))}>
          <input
            aria-label={shown.text}
            value={text}
            onInput={(event) => setText(event.currentTarget.value)}
          />
          <button type="submit" class="button primary" disabled={!text.trim()}>
            {t().answer}
          </button>
          {no(t().skip)}
        </form>
      );
    default:
      return (
        <div class="buttons">
          {yes(t().allow)}
          {no(t().deny)}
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
