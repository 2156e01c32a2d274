// The end of a transcript: what is under way, or how the last turn went.

import { Markdown } from "../markdown/Markdown";
import type { LiveSession } from "../state/live-session";
import { report } from "../state/notes";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { ApprovalCard } from "./ApprovalCard";
import { focusComposerNear } from "./focus";
import { Thinking } from "./MessageRow";
import { markOf, TurnMark } from "./TurnMark";

export function Turn({ session }: { session: LiveSession }) {
  return (
    <>
      {session.steers.value?.map((steer) => (
        <article key={steer.id} class="message user pending" aria-label={t().you}>
          <div class="bubble plain">{steer.text}</div>
          <div class="message-foot muted">{t().steering}</div>
        </article>
      ))}
      {session.running.value && <Streaming session={session} />}
      {session.approvals.value?.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
      <div class="turn-status" role="status">
        <Status session={session} />
      </div>
    </>
  );
}

function Streaming({ session }: { session: LiveSession }) {
  const { text = "", thinking = "" } = session.partial.value ?? {};
  if (!text && !thinking) return null;
  return (
    <article class="message assistant" aria-label={t().assistant} aria-busy="true">
      <Thinking text={thinking} />
      {text && <Markdown text={text} />}
    </article>
  );
}

function Status({ session }: { session: LiveSession }) {
  const retry = session.retry.value;
  const turn = session.endedTurn.value;
  if (markOf(turn)) {
    return (
      <TurnMark turn={turn} isLatest>
        {session.canRetry.value && <Retry session={session} />}
      </TurnMark>
    );
  }
  if (session.approvals.value?.length) return <span class="unseen">{t().waitsForYou}</span>;
  if (session.running.value) {
    return <p class="working">{retry ? t().retrying(retry.attempt, retry.cause) : t().working}</p>;
  }
  if (!turn) return null;
  const last = session.messages.value.findLast((message) => message.role !== "notice");
  if (last?.role !== "assistant") return <p>{t().emptyAnswer}</p>;
  return <span class="unseen">{t().finished}</span>;
}

function Retry({ session }: { session: LiveSession }) {
  const task = useTask();
  return (
    <button
      type="button"
      class="button"
      aria-busy={task.isBusy}
      onClick={({ currentTarget }) => {
        focusComposerNear(currentTarget);
        void task.run(() => session.retryTurn().catch(report));
      }}
    >
      {t().retry}
    </button>
  );
}
