// How each frame changes a session. Pure, and mirrors the host's own bookkeeping.

import { without } from "../api/lists";
import type { Frame, Message, SessionState, Tagged, TurnSummary } from "../api/types";

const OUTPUT_TAIL = 16 * 1024;
const NOTHING_YET = { text: "", thinking: "", call_id: null, output: "" };

export type Session = SessionState & {
  retry?: Tagged<Frame, "session.retrying">["data"];
  /** The latest turn has given its message back, and so has none to mark. */
  hasWithdrawn?: boolean;
  isClosed?: boolean;
};

function sessionOf(frame: Frame) {
  if (frame.type === "session.changed") return frame.data.id;
  const isOwn = frame.type.startsWith("session.") || frame.type.startsWith("approval.");
  return isOwn && "session" in frame.data ? frame.data.session : null;
}

export function applyFrame(session: Session, frame: Frame): Session {
  if (sessionOf(frame) !== session.id || session.isClosed) return session;
  return { ...session, ...changes(session, frame) };
}

function changes(session: Session, { type, data }: Frame): Partial<Session> {
  const partial = session.partial ?? NOTHING_YET;
  switch (type) {
    case "session.changed":
      return data;
    case "session.turn-started":
      return { running: true, partial: NOTHING_YET, last_turn: null, hasWithdrawn: false };
    case "session.message":
      return { messages: [...session.messages, data.message], partial: null, retry: undefined };
    case "session.withdrawn":
      return { messages: without(session.messages, data.id), hasWithdrawn: true };
    case "session.text":
      return { partial: { ...partial, text: partial.text + data.text }, retry: undefined };
    case "session.thinking":
      return { partial: { ...partial, thinking: partial.thinking + data.text }, retry: undefined };
    case "session.retrying":
      return { partial: NOTHING_YET, retry: data };
    case "session.tool-started":
      return { partial: { ...partial, call_id: data.call_id } };
    case "session.tool-output":
      return { partial: { ...partial, output: (partial.output + data.text).slice(-OUTPUT_TAIL) } };
    case "session.inbox":
      return inboxChanges(session, data);
    case "session.turn-ended":
      return {
        running: false,
        partial: null,
        retry: undefined,
        last_turn: data.turn,
        messages: session.hasWithdrawn ? session.messages : endedBy(session.messages, data.turn),
      };
    case "session.closed":
      return { isClosed: true, running: false, queue: [], steers: [], approvals: [] };
    case "approval.requested":
      return { approvals: [...session.approvals, data] };
    case "approval.settled":
      return { approvals: without(session.approvals, data.id) };
    default:
      return {};
  }
}

function endedBy(messages: Message[], turn: TurnSummary) {
  const last = messages.at(-1);
  if (!last) return messages;
  const isFree = turn.usage.input + turn.usage.output === 0;
  return messages.with(-1, { ...last, turn, spending: last.spending ?? (isFree ? null : turn) });
}

function inboxChanges(
  session: Session,
  { action, message }: Tagged<Frame, "session.inbox">["data"],
) {
  const steers = without(session.steers, message.id);
  const queue = without(session.queue, message.id);
  switch (action) {
    case "steered":
      return { steers: [...steers, message] };
    case "queued":
      return { queue: [...queue, message] };
    case "demoted":
    case "returned":
      return { steers, queue: [message, ...queue] };
    case "edited":
      return { queue: session.queue.map((it) => (it.id === message.id ? message : it)) };
    default:
      return { steers, queue };
  }
}
