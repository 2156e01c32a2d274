import { api, byId } from "../api/client";
import type { Draft } from "../state/drafts";
import type { LiveSession } from "../state/live-session";
import { report } from "../state/notes";
import { t } from "../words";
import { QueueCard } from "./QueueCard";

export function Queue({ session, draft }: { session: LiveSession; draft: Draft }) {
  const queue = session.queue.value ?? [];
  if (queue.length === 0) return null;
  const resume = () => api.POST("/api/sessions/{id}/resume", byId(session.id)).catch(report);
  return (
    <div class="queue">
      {!session.running.value && (
        <div class="queue-held">
          {t().queueHeld}
          <button type="button" class="button" onClick={resume}>
            {t().resume}
          </button>
        </div>
      )}
      <ol aria-label={t().queued}>
        {queue.map((entry) => (
          <QueueCard key={entry.id} session={session.id} entry={entry} draft={draft} />
        ))}
      </ol>
    </div>
  );
}
