import { MessageCircleQuestionMark, ShieldQuestionMark } from "lucide-preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { api, byId } from "../api/client";
import type { Approval } from "../api/types";
import { describeRule, isConnection } from "../permissions/rules";
import { Diff, linesOf } from "../ui/Diff";
import { Problem } from "../ui/Notes";
import { spelledOut } from "../ui/printable";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { Answers, type Decide } from "./Answers";
import { focusComposerNear } from "./focus";

/** It never takes the focus, so a key that was meant for the composer cannot answer it. */
export function ApprovalCard({ approval }: { approval: Approval }) {
  const { id, tool, title, reasons, shown, form, rule } = approval;
  const card = useRef<HTMLFieldSetElement>(null);
  const task = useTask();
  const ownTitle = isConnection(rule) ? describeRule(rule) : spelledOut(title);
  const decide: Decide = (body) => {
    focusComposerNear(card.current);
    void task.run(() => api.POST("/api/approvals/{id}", { ...byId(id), body }));
  };
  return (
    <fieldset ref={card} class="approval" aria-label={t().waitsForYou} disabled={task.isBusy}>
      <div class="approval-title">
        {form ? <MessageCircleQuestionMark /> : <ShieldQuestionMark />}
        <strong>{form && tool ? t().pluginAsks(tool) : ownTitle}</strong>
        {approval.expires_at && <TimeLeft until={approval.expires_at} />}
      </div>
      {reasons.map((reason) => (
        <p key={reason} class="plain">
          {spelledOut(reason)}
        </p>
      ))}
      <Subject shown={shown} />
      <Problem text={task.error} />
      <Answers approval={approval} decide={decide} />
    </fieldset>
  );
}

function TimeLeft({ until }: { until: number }) {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 250);
    return () => clearInterval(timer);
  }, []);
  return (
    <span class="time-left" role="timer">
      {t().secondsLeft(Math.max(0, Math.ceil((until - now) / 1000)))}
    </span>
  );
}

function Subject({ shown }: Pick<Approval, "shown">) {
  const text = spelledOut(shown.text);
  if (shown.type === "question") return <p class="plain question">{text}</p>;
  if (shown.type !== "diff") return <pre>{text}</pre>;
  // The title names the file, as the first two lines do.
  return <Diff lines={linesOf(text.replace(/^--- .*\n\+\+\+ .*\n/, ""))} />;
}
