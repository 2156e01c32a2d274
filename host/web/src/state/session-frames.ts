// How each frame changes a session. Pure, and mirrors the host's own bookkeeping.

import { without } from "../api/lists";
import type { Frame, Message, Schemas, SessionState, Tagged } from "../api/types";

const OUTPUT_TAIL = 16 * 1024;
const NOTHING_YET = { text: "", thinking: "", call_id: null, output: "" };

export type Session = SessionState & {
  retry?: Tagged<Frame, "session.retrying">["data"];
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
      return { running: true, partial: NOTHING_YET, last_turn: null };
    case "session.message":
      return { messages: [...session.messages, data.message], partial: null, retry: undefined };
    case "session.withdrawn":
      return { messages: without(session.messages, data.id) };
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
        messages: charged(session.messages, data.turn),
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

function charged(messages: Message[], spending: Schemas["Spending"]) {
  const last = messages.at(-1);
  const isFree = spending.usage.input + spending.usage.output === 0;
  return last && !isFree ? messages.with(-1, { ...last, spending }) : messages;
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
