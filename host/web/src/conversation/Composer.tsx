import { useSignal } from "@preact/signals";
import { ArrowUp, Square } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { explain } from "../api/client";
import type { WhenBusy } from "../api/types";
import type { Draft } from "../state/drafts";
import type { LiveSession } from "../state/live-session";
import { giveBack, isCommand, type Outgoing, runsCommand } from "../state/sending";
import { stored } from "../state/stored";
import { IconButton } from "../ui/buttons";
import { isComposing, isSubmit, submitting } from "../ui/keys";
import { Problem } from "../ui/Notes";
import { t } from "../words";
import { useCompletion } from "./completion";
import { AttachButton, Attached, takingImages } from "./images";

export interface ComposerProps {
  /** None until the first message has made one. */
  session?: LiveSession;
  draft: Draft;
  /** Composers with one scope share the send mode. */
  scope: string;
  placeholder: string;
  /** If it fails, the text returns to the draft. */
  send: (outgoing: Outgoing) => Promise<unknown>;
  /** Given where messages can carry images and mention files. A plugin takes only text. */
  workspace?: string;
  /** Pickers, beside the send button. */
  children?: ComponentChildren;
}

export function Composer(props: ComposerProps) {
  const { session, draft, scope, placeholder, workspace, children } = props;
  const mode = stored<WhenBusy>(`${scope}:send-mode`, "steer");

  const { submit, error } = useSending(props);
  const input = useRef<HTMLTextAreaElement>(null);
  const completion = useCompletion(input.current, draft.text, workspace, session?.id);
  const isEmpty = !draft.text.trim() && draft.images.value.length === 0;
  const isRunning = session?.running.value;
  const canStop = session && (isRunning || runsCommand(session.id));

  const onKeyDown = (event: KeyboardEvent) => {
    if (isComposing(event)) return;
    if (completion.takeKey(event)) {
      event.preventDefault();
    } else if (isSubmit(event)) {
      event.preventDefault();
      const other = mode.value === "steer" ? "queue" : "steer";
      if (!isEmpty) submit(event.altKey ? other : mode.value);
    } else if (event.key === "Escape" && canStop) {
      event.preventDefault();
      session.stop();
    } else if (event.key === "ArrowUp" && !draft.text) {
      event.preventDefault();
      draft.set(session?.messages.value.findLast((it) => it.role === "user")?.text ?? "");
    }
  };
  const thenType = (action: () => void) => () => {
    action();
    input.current?.focus();
  };

  return (
    <form class="composer" onSubmit={submitting(thenType(() => submit(mode.value)))}>
      <Problem text={error.value} />
      <div class="composer-box" {...(workspace && takingImages(draft))}>
        {completion.menu}
        <Attached draft={draft} />
        <textarea
          ref={input}
          rows={2}
          aria-label={t().message}
          placeholder={placeholder}
          value={draft.text}
          onInput={(event) => {
            draft.set(event.currentTarget.value);
            error.value = "";
          }}
          onKeyDown={onKeyDown}
          {...completion.attributes}
        />
        <div class="composer-bar">
          <div class="composer-settings">
            {workspace && <AttachButton draft={draft} />}
            {children}
          </div>
          <div class="composer-send">
            {isRunning && (
              <SendMode
                value={mode.value}
                onPick={(picked) => {
                  mode.value = picked;
                }}
              />
            )}
            {canStop && (
              <IconButton
                class="stop"
                icon={Square}
                label={t().stop}
                onClick={thenType(() => session.stop())}
              />
            )}
            <IconButton
              type="submit"
              class="send"
              icon={ArrowUp}
              label={t().send}
              disabled={isEmpty}
            />
          </div>
        </div>
      </div>
    </form>
  );
}

/** The box is free again at once. Messages still leave in order, each by the newest `send`. */
function useSending(props: ComposerProps) {
  const error = useSignal("");
  const latest = useRef(props);
  latest.current = props;
  const lastSent = useRef<Promise<unknown>>(Promise.resolve());

  const submit = (mode: WhenBusy) => {
    const { draft, session } = props;
    const outgoing = { ...draft.take(), mode };
    error.value = "";
    session?.rememberSteer(outgoing.text, mode);
    // A reload must not lose a message that still waits for an earlier one.
    const keepAsDraft = () => draft.restore(outgoing);
    addEventListener("pagehide", keepAsDraft);
    const sent = lastSent.current
      .then(() => {
        removeEventListener("pagehide", keepAsDraft);
        return latest.current.send(outgoing);
      })
      .catch((failure) => {
        giveBack(draft, outgoing, failure);
        error.value = explain(failure);
      });
    // A command can take minutes, and holds nothing up.
    if (!isCommand(outgoing.text)) lastSent.current = sent;
  };
  return { submit, error };
}

function SendMode({ value, onPick }: { value: WhenBusy; onPick: (mode: WhenBusy) => void }) {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={t().whenBusy}>
      {(["steer", "queue"] as const).map((mode) => (
        <label key={mode} title={t().sendModeHints[mode]}>
          <input type="radio" name={name} checked={mode === value} onChange={() => onPick(mode)} />
          {t().sendModes[mode]}
        </label>
      ))}
    </div>
  );
}
