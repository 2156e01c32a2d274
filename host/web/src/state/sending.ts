import { api, body, byId } from "../api/client";
import type { Image, WhenBusy } from "../api/types";
import { t } from "../words";
import { commands } from "./host";
import { addNote, dismiss, type Note } from "./notes";
import { isShellCommand } from "./typed";

/** A command that takes longer says that it is working. */
const QUICK_MS = 300;

export interface Outgoing {
  text: string;
  mode: WhenBusy;
  images: Image[];
}

export function isSlashCommand(text: string) {
  const name = /^\s*\/(\S+)/.exec(text)?.[1];
  return commands.state.peek()?.commands.some((command) => command.name === name) ?? false;
}

export const isCommand = (text: string) => isSlashCommand(text) || isShellCommand(text);

/** A command's output goes to `show`: by default, into the session's transcript. */
export async function send(
  session: string,
  outgoing: Outgoing,
  show: (note: Note) => void = (note) => addNote(session, note),
) {
  const note = { level: "info", source: outgoing.text.trim(), isOutput: true } as const;
  let waiting: number | undefined;
  const showWait = () => {
    if (isCommand(outgoing.text)) waiting = addNote(session, { ...note, text: t().working });
  };
  const timer = setTimeout(showWait, QUICK_MS);
  const sent = await body(
    api.POST("/api/sessions/{id}/messages", { ...byId(session), body: outgoing }),
  ).finally(() => {
    clearTimeout(timer);
    if (waiting) dismiss(waiting);
  });
  if (sent.status === "command" && sent.output) show({ ...note, text: sent.output });
}
