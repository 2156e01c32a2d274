// The controls that answer an approval, or each form of a plugin's question.

import type { Ref } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Approval, Schemas } from "../api/types";
import { isConnection } from "../permissions/rules";
import { stored } from "../state/stored";
import { submitting } from "../ui/keys";
import { Picker } from "../ui/Picker";
import { spelledOut } from "../ui/printable";
import { t } from "../words";

const SCOPES = ["session", "workspace"] as const;

export type Decide = (decision: Schemas["Decision"]) => void;

interface Props {
  approval: Approval;
  decide: Decide;
}

export function Answers({ approval, decide }: Props) {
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
      return <AllowOrDeny approval={approval} decide={decide} />;
  }
}

function AllowOrDeny({ approval, decide }: Props) {
  const [picked, setPicked] = useState("once");
  const reason = typedFor(approval);
  const [wantsReason, setWantsReason] = useState(false);
  // A reason that was typed before a reload is shown again, but does not take the focus.
  const [hadReason] = useState(reason.peek() !== "");
  const hasReason = wantsReason || hadReason;
  const field = useRef<HTMLInputElement>(null);
  const choices = waysToAllow(approval.rule);
  const deny = () => decide({ allow: false, text: reason.value.trim() || undefined });
  useLayoutEffect(() => {
    if (wantsReason) field.current?.focus();
  }, [wantsReason]);
  return (
    <>
      <div class="buttons">
        <button
          type="button"
          class="button primary"
          onClick={() => decide({ allow: true, ...choices[picked]?.decision })}
        >
          {t().allow}
        </button>
        <button type="button" class="button" onClick={deny}>
          {t().deny}
        </button>
        <Picker
          label={approval.rule ? t().howLong : t().remember}
          value={picked}
          options={Object.fromEntries(
            Object.entries(choices).map(([key, { label }]) => [key, label]),
          )}
          onPick={setPicked}
        />
        {!hasReason && (
          <button type="button" class="button quiet" onClick={() => setWantsReason(true)}>
            {t().denyWithReason}
          </button>
        )}
      </div>
      {hasReason && (
        <form onSubmit={submitting(deny)}>
          <AnswerField text={reason} label={t().reason} placeholder={t().reason} inputRef={field} />
        </form>
      )}
    </>
  );
}

/** What a yes can cover, by the picker's keys. */
function waysToAllow(rule: Approval["rule"]) {
  const { rememberFor, forThisCommand, lasting, remembered, anyCommand, accesses } = t();
  const ways: Record<string, { label: string; decision?: Partial<Schemas["Decision"]> }> = {
    once: { label: isConnection(rule) ? forThisCommand : rememberFor.once },
  };
  const what = (isConnection(rule) || rule?.type === "command") && remembered[rule.type];
  for (const remember of SCOPES) {
    ways[remember] = {
      label: what ? lasting[remember](what) : rememberFor[remember],
      decision: { remember },
    };
  }
  if (rule?.type !== "command") return ways;
  for (const remember of SCOPES) {
    const label = lasting[remember](anyCommand(spelledOut(rule.prefix), accesses[rule.access]));
    ways[`prefix-${remember}`] = { label, decision: { remember, as_rule: true } };
  }
  return ways;
}

const typedFor = ({ session, id }: Approval) => stored(`${session}:${id}:answer`, "");

function TypedAnswer({ approval, decide }: Props) {
  const text = typedFor(approval);
  return (
    <form class="field-row" onSubmit={submitting(() => decide({ allow: true, text: text.value }))}>
      <AnswerField text={text} label={approval.shown.text} />
      <button type="submit" class="button primary" disabled={!text.value.trim()}>
        {t().answer}
      </button>
    </form>
  );
}

interface FieldProps {
  text: { value: string };
  label: string;
  placeholder?: string;
  inputRef?: Ref<HTMLInputElement>;
}

function AnswerField({ text, label, placeholder, inputRef }: FieldProps) {
  return (
    <input
      ref={inputRef}
      aria-label={label}
      placeholder={placeholder}
      autocomplete="off"
      value={text.value}
      onInput={(event) => {
        text.value = event.currentTarget.value;
      }}
    />
  );
}
