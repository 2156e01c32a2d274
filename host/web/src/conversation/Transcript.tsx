import { ArrowDown } from "lucide-preact";
import type { RefObject } from "preact";
import { useContext, useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Card, Message } from "../api/types";
import type { LiveSession } from "../state/live-session";
import { notes, report, type SessionNote } from "../state/notes";
import { IconButton } from "../ui/buttons";
import { NoteCard } from "../ui/Notes";
import { CardContext } from "../views/cards";
import { EntryCard } from "../views/DrawnCard";
import { PassageContext } from "../views/passages";
import { t } from "../words";
import { MessageRow } from "./MessageRow";
import { Tips } from "./Tips";
import { Turn } from "./Turn";
import { useScrolling } from "./useScrolling";

type Row =
  | { at: number; message: Message; results?: Message[] }
  | { at: number; card: Card }
  | { at: number; note: SessionNote };

/** A result joins the message that called for it. Cards fall in by their ids, notes by their time. */
function rowsOf(messages: Message[], cards: Card[], ownNotes: SessionNote[]) {
  const rows: Row[] = [];
  const unplaced = cards.toReversed();
  const placeCardsBefore = (id: number) => {
    for (let card = unplaced.at(-1); card && card.id < id; card = unplaced.at(-1)) {
      rows.push({ at: card.at, card });
      unplaced.pop();
    }
  };
  let results: Message[] | undefined;
  for (const message of messages) {
    if (message.role === "tool" && results) {
      results.push(message);
      continue;
    }
    placeCardsBefore(Number(message.id));
    results = message.parts.some((part) => part.type === "tool-call") ? [] : undefined;
    rows.push({ at: message.at, message, results });
  }
  placeCardsBefore(Number.POSITIVE_INFINITY);
  for (const note of ownNotes) {
    rows.splice(rows.findLastIndex((row) => row.at <= note.at) + 1, 0, { at: note.at, note });
  }
  return rows;
}

interface Props {
  session: LiveSession;
  /** Is set to a function that scrolls to the end. */
  toEndRef: RefObject<(() => void) | null>;
}

export function Transcript({ session, toEndRef }: Props) {
  const messages = session.messages.value;
  const { scroller, isAtEnd, onScroll, toEnd } = useScrolling(messages[0]?.id);
  toEndRef.current = toEnd;
  const isSeeking = Boolean(useContext(PassageContext)?.sought.value);
  useLayoutEffect(() => {
    if (isSeeking) isAtEnd.value = false;
  }, [isSeeking, isAtEnd]);
  const lastRow = messages.at(-1)?.id;
  useEffect(() => {
    if (lastRow && isAtEnd.peek()) session.dropEarlier();
  }, [session, lastRow, isAtEnd]);

  const ownNotes = notes.value.filter((note) => note.session === session.id);
  const first = session.hasMore.value ? Number(messages[0]?.id) : 0;
  const cards = [...(useContext(CardContext)?.byId.value.values() ?? [])];
  const entryCards = cards.filter(({ kind, id }) => kind === "entry" && id > first);
  const rows = rowsOf(messages, entryCards, ownNotes);
  const isBlank = rows.length === 0 && session.isLoaded.value && !session.approvals.value?.length;
  return (
    <div class="transcript">
      {isBlank && !session.owner.value && <Tips />}
      <section
        ref={scroller}
        class="scroller"
        aria-label={t().conversation}
        tabIndex={0}
        onScroll={onScroll}
      >
        <div class="rows">
          {session.hasMore.value && <Earlier key={messages[0]?.id} session={session} />}
          {rows.map((row) =>
            "note" in row ? (
              <NoteCard key={`note-${row.note.id}`} note={row.note} />
            ) : "card" in row ? (
              <EntryCard key={`card-${row.card.id}`} card={row.card} />
            ) : (
              <MessageRow
                key={row.message.id}
                session={session}
                message={row.message}
                results={row.results}
              />
            ),
          )}
          <Turn session={session} />
        </div>
      </section>
      {!isAtEnd.value && (
        <IconButton class="to-end" icon={ArrowDown} label={t().toEnd} onClick={toEnd} />
      )}
    </div>
  );
}

function Earlier({ session }: { session: LiveSession }) {
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => {
      if (entries.at(-1)?.isIntersecting) session.loadEarlier().catch(report);
    });
    if (button.current) observer.observe(button.current);
    return () => observer.disconnect();
  }, [session]);
  return (
    <button
      ref={button}
      type="button"
      class="button quiet earlier"
      onClick={() => session.loadEarlier().catch(report)}
    >
      {t().earlier}
    </button>
  );
}
