import { ShieldQuestionMark } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, byId } from "../api/client";
import type { Approval, Schemas } from "../api/types";
import { Diff, linesOf } from "../ui/Diff";
import { Problem } from "../ui/Notes";
import { Picker } from "../ui/Picker";
import { unmasked } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";

/** It never takes the focus, so a key that was meant for the composer cannot answer it. */
export function ApprovalCard({ approval }: { approval: Approval }) {
  const { id, title, reasons, shown } = approval;
  const [remember, setRemember] = useState<Schemas["Remember"]>("once");
  const task = useTask();
  const answer = (allow: boolean) => (event: { currentTarget: HTMLElement }) => {
    const conversation = event.currentTarget.closest(".conversation");
    conversation?.querySelector<HTMLElement>(".composer textarea")?.focus();
    void task.run(() =>
      api.POST("/api/approvals/{id}", { ...byId(id), body: { allow, remember } }),
    );
  };
  const text = unmasked(shown.text);
  return (
    <fieldset class="approval" aria-label={t().needsApproval} disabled={task.isBusy}>
      <div class="approval-title">
        <ShieldQuestionMark />
        <strong>{unmasked(title)}</strong>
      </div>
      {reasons.map((reason) => (
        <p key={reason} class="plain">
          {unmasked(reason)}
        </p>
      ))}
      {shown.type === "diff" ? (
        // The title names the file, as the first two lines do.
        <Diff lines={linesOf(text.replace(/^--- .*\n\+\+\+ .*\n/, ""))} />
      ) : (
        <pre>{text}</pre>
      )}
      <Problem text={task.error} />
      <div class="buttons">
        <button type="button" class="button primary" onClick={answer(true)}>
          {t().allow}
        </button>
        <button type="button" class="button" onClick={answer(false)}>
          {t().deny}
        </button>
        <Picker
          label={t().remember}
          value={remember}
          options={t().rememberFor}
          onPick={setRemember}
        />
      </div>
    </fieldset>
  );
}
