// How each frame changes a session, as pure functions.

import { ofType, without } from "../api/lists";
import type { Frame, Message, SessionState, Tagged, TurnSummary } from "../api/types";

const OUTPUT_TAIL = 16 * 1024;
const NOTHING_YET = { text: "", thinking: "", running: [], output: "" };

export type Session = SessionState & {
  retry?: Tagged<Frame, "session.retrying">["data"];
  /** The end of what each running call has printed, by the call's id. */
  outputs?: Map<string, string>;
  /** The latest turn has given its message back, and so has none to mark. */
  hasWithdrawn?: boolean;
  isClosed?: boolean;
};

function sessionOf(frame: Frame) {
  if (frame.type === "session.changed") return frame.data.id;
  const isOwn = frame.type.startsWith("session.") || frame.type.startsWith("approval.");
  return isOwn && "session" in frame.data ? frame.data.session : null;
}

/** Takes a session as it was read. That has the output of only one of the running calls. */
export function fromSnapshot(state: SessionState): Session {
  const { call_id, output } = state.partial ?? {};
  return { ...state, outputs: new Map(call_id && output ? [[call_id, output]] : []) };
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
      return {
        ...afterMessage(session, data.message),
        messages: [...session.messages, data.message],
        retry: undefined,
      };
    case "session.withdrawn":
      return { messages: without(session.messages, data.id), hasWithdrawn: true };
    case "session.text":
      return { partial: { ...partial, text: partial.text + data.text }, retry: undefined };
    case "session.thinking":
      return { partial: { ...partial, thinking: partial.thinking + data.text }, retry: undefined };
    case "session.retrying":
      return { partial: NOTHING_YET, retry: data };
    case "session.tool-started":
      return { partial: { ...partial, running: [...partial.running, data.call_id] } };
    case "session.tool-output": {
      const output = (session.outputs?.get(data.call_id) ?? "") + data.text;
      return { outputs: new Map(session.outputs).set(data.call_id, output.slice(-OUTPUT_TAIL)) };
    }
    case "session.inbox": {
      const known = [data.message, ...session.queue, ...session.steers];
      const withText = (id: string) => known.find((waiting) => waiting.id === id) ?? [];
      return { queue: data.queue.flatMap(withText), steers: data.steers.flatMap(withText) };
    }
    case "session.turn-ended":
      return {
        running: false,
        partial: null,
        outputs: undefined,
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

/** A stored message takes the place of what streamed. Calls that it has no result for go on. */
function afterMessage({ partial, outputs }: Session, message: Message) {
  const ended = ofType(message.parts, "tool-result").map((result) => result.call_id);
  const running = partial?.running.filter((call) => !ended.includes(call)) ?? [];
  return {
    partial: { ...NOTHING_YET, running },
    outputs: new Map([...(outputs ?? [])].filter(([call]) => running.includes(call))),
  };
}

function endedBy(messages: Message[], turn: TurnSummary) {
  const last = messages.at(-1);
  if (!last) return messages;
  const isFree = turn.usage.input + turn.usage.output === 0;
  return messages.with(-1, { ...last, turn, spending: last.spending ?? (isFree ? null : turn) });
}
