// The end of a transcript: what is under way, or how the last turn went.

import { Markdown } from "../markdown/Markdown";
import type { LiveSession } from "../state/live-session";
import { Problem } from "../ui/Notes";
import { t } from "../words";
import { ApprovalCard } from "./ApprovalCard";
import { Thinking } from "./MessageRow";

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
  const turn = session.lastTurn.value;
  if (session.approvals.value?.length) return <span class="unseen">{t().waitsForYou}</span>;
  if (session.running.value) {
    return <p class="working">{retry ? t().retrying(retry.attempt, retry.cause) : t().working}</p>;
  }
  if (!turn) return null;
  if (turn.outcome === "failed") return <Problem text={turn.error} />;
  if (turn.outcome === "stopped") return <p>{t().stopped}</p>;
  const last = session.messages.value.findLast((message) => message.role !== "notice");
  if (last?.role !== "assistant") return <p>{t().emptyAnswer}</p>;
  return <span class="unseen">{t().finished}</span>;
}
