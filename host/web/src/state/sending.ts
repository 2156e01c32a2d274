import { signal } from "@preact/signals";
import { api, body, byId, Refusal } from "../api/client";
import { info } from "../api/events";
import type { WhenBusy } from "../api/types";
import { t } from "../words";
import { type Draft, draftAt, type Taken } from "./drafts";
import { commands } from "./host";
import { addNote, dismiss, type Note } from "./notes";
import { showPermissions } from "./permissions";
import { isShellCommand } from "./typed";

/** A command that takes longer says that it is working, and can be stopped. */
const QUICK_MS = 300;
/** The wait before each further try of a send that got no reply. */
const RETRY_DELAYS_MS = [100, 400, 1000, 2000];

export type Outgoing = Taken & { mode: WhenBusy };

interface Listeners {
  /** Takes a command's output, which otherwise goes into the session's transcript. */
  show?: (note: Note) => void;
  /** Is called when a try gets no reply, so that the text may or may not have arrived. */
  onLost?: () => void;
}

/** This tab's slow commands, each with the note that says that it is working. */
const working = signal<{ session: string; note: number }[]>([]);

export const runsCommand = (session: string) => working.value.some((it) => it.session === session);

export function isSlashCommand(text: string) {
  const name = /^\s*\/(\S+)/.exec(text)?.[1];
  return commands.state.peek()?.commands.some((command) => command.name === name) ?? false;
}

export const isCommand = (text: string) => isSlashCommand(text) || isShellCommand(text);

/** Sends a message or a command. If this throws, the caller gives the text back. */
export async function send(session: string, outgoing: Outgoing, listeners: Listeners = {}) {
  if (outgoing.text.trim() === "/permissions" && !outgoing.images.length)
    return showPermissions(session);
  const { show = (note) => addNote(session, note), onLost } = listeners;
  const note = { level: "info", source: outgoing.text.trim(), isOutput: true } as const;
  const endWait = isCommand(outgoing.text) ? showWait(session, note) : undefined;
  const sent = await post(session, outgoing, onLost).finally(endWait);
  if (sent.status === "command" && sent.output) show({ ...note, text: sent.output });
}

/** Returns a failed send to a draft. Unless its session has refused it, it keeps its key. */
export function giveBack(draft: Draft, outgoing: Outgoing, failure: unknown) {
  const isInDoubt = isLost(failure) || (failure as Refusal).status === 401;
  draft.restore({ ...outgoing, key: isInDoubt ? outgoing.key : undefined });
}

/** A reply that breaks off in its body fails with an error that is no `Refusal`. */
const isLost = (failure: unknown) => !(failure instanceof Refusal) || failure.status === 0;

/** Shows that a command is working once it proves slow, until the returned function is called. */
function showWait(session: string, note: Omit<Note, "text">) {
  let shown: number | undefined;
  const timer = setTimeout(() => {
    shown = addNote(session, { ...note, text: t().working });
    working.value = [...working.peek(), { session, note: shown }];
  }, QUICK_MS);
  return () => {
    clearTimeout(timer);
    if (shown) dismiss(shown);
    working.value = working.peek().filter((it) => it.note !== shown);
  };
}

/** Posts until a reply comes or the tries run out. The key makes all tries count as one. */
async function post(session: string, outgoing: Outgoing, onLost?: () => void) {
  const stream = info.peek()?.stream;
  const keepAsDraft = () => draftAt(session).restore(outgoing);
  try {
    for (let tries = 0; ; tries++) {
      try {
        if (tries > 0 && isCommand(outgoing.text)) await refuseIfRestarted(stream);
        const request = { ...byId(session), body: outgoing };
        return await body(api.POST("/api/sessions/{id}/messages", request));
      } catch (failure) {
        if (!isLost(failure)) throw failure;
        onLost?.();
        const delay = RETRY_DELAYS_MS[tries];
        if (delay === undefined) throw new Refusal(0, t().unconfirmed);
        addEventListener("pagehide", keepAsDraft);
        await new Promise((resolve) => setTimeout(resolve, delay));
      }
    }
  } finally {
    removeEventListener("pagehide", keepAsDraft);
  }
}

/** A restart forgets the keys of commands, so another try would run one twice. */
async function refuseIfRestarted(stream?: string) {
  const now = await body(api.GET("/api/info"));
  if (now.stream !== stream) throw new Refusal(409, t().restartedDuringCommand);
}
