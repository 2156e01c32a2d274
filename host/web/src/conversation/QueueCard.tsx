import { Check, ListEnd, Pencil, Undo2, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, body } from "../api/client";
import { onFrame } from "../api/events";
import type { Waiting } from "../api/types";
import type { Draft } from "../state/drafts";
import { IconButton } from "../ui/buttons";
import { isComposing, isSubmit } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { useTask } from "../ui/useTask";
import { t } from "../words";
import { focusComposerNear } from "./focus";

const ENTRY = "/api/sessions/{id}/queue/{entry}";

interface Props {
  session: string;
  entry: Waiting;
  draft: Draft;
}

/** Only the server's frames change a card, since its entry can be sent at any moment. */
export function QueueCard({ session, entry, draft }: Props) {
  const task = useTask();
  const [edit, setEdit] = useState<string | null>(null);
  const [isCancelled, setCancelled] = useState(false);
  const card = useRef<HTMLLIElement>(null);
  const params = { path: { id: session, entry: entry.id } };
  const isLocked = task.isBusy || isCancelled;
  // If the card goes during an edit, the new text has nowhere else to go.
  useOnRemoval(() => {
    if (edit !== null && edit !== entry.text) draft.restore({ text: edit, images: [] });
  });

  const endEdit = () => {
    setEdit(null);
    focusComposerNear(card.current);
  };
  const save = (text: string) =>
    task.run(() => api.PATCH(ENTRY, { params, body: { text } }).then(endEdit));
  const cancel = async () => {
    focusComposerNear(card.current);
    // The answer and the frame each bring the text, so it comes back if either is lost.
    const stop = onFrame(({ type, data }) => {
      if (type !== "session.inbox" || data.message.id !== entry.id) return;
      if (data.action === "cancelled") draft.takeBack([data.message]);
      stop();
    });
    const { text, images } = await body(api.DELETE(ENTRY, { params }));
    setCancelled(true);
    draft.takeBack([{ id: entry.id, text }]);
    draft.restore({ text: "", images });
  };

  return (
    <li ref={card} aria-busy={isLocked}>
      <ListEnd />
      {edit === null ? (
        <>
          <span class="grow">{entry.text}</span>
          <IconButton
            icon={Pencil}
            label={t().edit}
            disabled={isLocked}
            onClick={() => setEdit(entry.text)}
          />
          <IconButton
            icon={Undo2}
            label={t().takeBack}
            disabled={isLocked}
            onClick={() => task.run(cancel)}
          />
        </>
      ) : (
        <Editor
          text={edit}
          isLocked={isLocked}
          onEdit={setEdit}
          onSave={() => save(edit)}
          onCancel={endEdit}
        />
      )}
      <Problem text={task.error} />
    </li>
  );
}

function useOnRemoval(action: () => void) {
  const latest = useRef(action);
  latest.current = action;
  useLayoutEffect(() => () => latest.current(), []);
}

interface EditorProps {
  text: string;
  isLocked: boolean;
  onEdit: (text: string) => void;
  onSave: () => void;
  onCancel: () => void;
}

function Editor({ text, isLocked, onEdit, onSave, onCancel }: EditorProps) {
  const input = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => input.current?.focus(), []);
  const onKeyDown = (event: KeyboardEvent) => {
    if (isSubmit(event)) onSave();
    else if (event.key === "Escape" && !isComposing(event)) onCancel();
    else return;
    event.preventDefault();
  };
  return (
    <>
      <textarea
        ref={input}
        aria-label={t().queuedText}
        value={text}
        readOnly={isLocked}
        onInput={(event) => onEdit(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <IconButton icon={Check} label={t().save} disabled={isLocked} onClick={onSave} />
      <IconButton icon={X} label={t().cancel} disabled={isLocked} onClick={onCancel} />
    </>
  );
}
