import { useSignal } from "@preact/signals";
import { Check, ListEnd, Pencil, Undo2, X } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { api, body, byId } from "../api/client";
import { onFrame } from "../api/events";
import type { Waiting } from "../api/types";
import type { Draft } from "../state/drafts";
import type { LiveSession } from "../state/live-session";
import { report } from "../state/notes";
import { IconButton } from "../ui/buttons";
import { isComposing, isSubmit } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { useTask } from "../ui/useTask";
import { t } from "../words";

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
          <Card key={entry.id} session={session.id} entry={entry} draft={draft} />
        ))}
      </ol>
    </div>
  );
}

/** Only the server's frames change a card, since its entry can be sent at any moment. */
function Card({ session, entry, draft }: { session: string; entry: Waiting; draft: Draft }) {
  const task = useTask();
  const edited = useSignal<string | null>(null);
  const isCancelled = useSignal(false);
  const card = useRef<HTMLLIElement>(null);
  const params = { path: { id: session, entry: entry.id } };
  const isEditing = edited.value !== null;
  const isLocked = task.isBusy || isCancelled.value;

  useLayoutEffect(() => {
    if (isEditing) card.current?.querySelector("textarea")?.focus();
  }, [isEditing]);
  // If the entry leaves during an edit, the new text has nowhere else to go.
  const keepEdit = useRef(() => {});
  keepEdit.current = () => {
    const text = edited.peek();
    if (text !== null && text !== entry.text) draft.takeBack([{ id: `${entry.id}:edit`, text }]);
  };
  useLayoutEffect(() => () => keepEdit.current(), []);

  const focusComposer = () =>
    card.current?.closest(".dock")?.querySelector<HTMLElement>(".composer textarea")?.focus();
  const endEdit = () => {
    edited.value = null;
    focusComposer();
  };
  const save = () =>
    task.run(async () => {
      const text = edited.value ?? "";
      await api.PATCH("/api/sessions/{id}/queue/{entry}", { params, body: { text } });
      endEdit();
    });
  const cancel = () =>
    task.run(async () => {
      focusComposer();
      // The answer and the frame each bring the text, so it comes back if either is lost.
      const stop = onFrame(({ type, data }) => {
        if (type !== "session.inbox" || data.message.id !== entry.id) return;
        if (data.action === "cancelled") draft.takeBack([data.message]);
        stop();
      });
      const { text } = await body(api.DELETE("/api/sessions/{id}/queue/{entry}", { params }));
      isCancelled.value = true;
      draft.takeBack([{ id: entry.id, text }]);
    });

  return (
    <li ref={card} aria-busy={isLocked}>
      <ListEnd />
      {isEditing ? (
        <>
          <textarea
            aria-label={t().queuedText}
            value={edited.value ?? ""}
            readOnly={isLocked}
            onInput={(event) => {
              edited.value = event.currentTarget.value;
            }}
            onKeyDown={(event) => {
              if (isSubmit(event)) void save();
              else if (event.key === "Escape" && !isComposing(event)) endEdit();
              else return;
              event.preventDefault();
            }}
          />
          <IconButton icon={Check} label={t().save} disabled={isLocked} onClick={save} />
          <IconButton icon={X} label={t().cancel} disabled={isLocked} onClick={endEdit} />
        </>
      ) : (
        <>
          <span class="queue-text">{entry.text}</span>
          <IconButton
            icon={Pencil}
            label={t().edit}
            disabled={isLocked}
            onClick={() => {
              edited.value = entry.text;
            }}
          />
          <IconButton icon={Undo2} label={t().takeBack} disabled={isLocked} onClick={cancel} />
        </>
      )}
      <Problem text={task.error} />
    </li>
  );
}
