// What the page knows of the host as a whole.

import { computed } from "@preact/signals";
import { api, body } from "../api/client";
import { onFrame } from "../api/events";
import { without } from "../api/lists";
import { Mirror } from "../api/mirror";
import type { Frame } from "../api/types";
import { addNote, toast } from "./notes";
import { pluginList } from "./plugins";
import { go, isOpen, links } from "./route";
import { forget } from "./stored";

export const models = new Mirror(() => body(api.GET("/api/models")));

type CommandPlace = { session?: string; workspace?: string };
let commandPlace: CommandPlace = {};
export const commands = new Mirror(() =>
  body(api.GET("/api/commands", { params: { query: commandPlace } })),
);

/** Reads the commands anew, with those that plugins add in a session or for a new one. */
export async function loadCommands(place: CommandPlace) {
  commandPlace = place;
  const loading = commands.load();
  // The session may be gone by the next time that the plugins change.
  commandPlace = {};
  await loading;
}

export const sessionList = new Mirror(
  () => body(api.GET("/api/sessions")),
  (list, { type, data }) => {
    if (type === "session.closed") {
      return { ...list, sessions: without(list.sessions, data.session) };
    }
    if (type !== "session.changed" || data.owner) return list;
    const sessions = [data, ...without(list.sessions, data.id)];
    return { ...list, sessions: sessions.sort((a, b) => b.activity - a.activity) };
  },
);

const approvalList = new Mirror(
  () => body(api.GET("/api/approvals")),
  (list, { type, data }) => {
    if (type === "approval.settled") return { approvals: without(list.approvals, data.id) };
    if (type !== "approval.requested") return list;
    return { approvals: [...without(list.approvals, data.id), data] };
  },
);

/** The approvals and plugins' questions that wait for the user, in all sessions. */
export const pendingApprovals = computed(() => approvalList.state.value?.approvals ?? []);

/** One of the user's own sessions also does when one of its forks does. */
export const awaitsUser = (id?: string | null) =>
  pendingApprovals.value.some(({ session, root }) => session === id || root === id);

/** To the new-session page, in the workspace of the open session. */
export const newSessionLink = computed(() =>
  links.new(sessionList.state.value?.sessions.find(({ id }) => isOpen(id))?.workspace),
);

function hear({ type, data }: Frame) {
  if (type === "host.plugins") {
    for (const mirror of [commands, models, pluginList]) void mirror.load();
  }
  if (type === "view.open" && isOpen(data.from)) go(links.session(data.session));
  if (type === "session.closed") forget(`${data.session}:`);
  if (type === "approval.settled") forget(`${data.session}:${data.id}:`);
  if (type === "host.notice" && !data.is_listed) {
    const note = { level: data.level, text: data.text, source: data.plugin };
    if (data.session) addNote(data.session, note);
    else toast(note);
  }
}

export function followHost() {
  const mirrors = [models, commands, sessionList, approvalList, pluginList];
  const stops = [onFrame(hear), ...mirrors.map((mirror) => mirror.follow())];
  // No frame tells of the sessions and plugins that another process has added meanwhile.
  const refresh = () => void Promise.all([sessionList.load(), pluginList.load()]);
  addEventListener("focus", refresh);
  return () => {
    removeEventListener("focus", refresh);
    for (const stop of stops) stop();
  };
}
