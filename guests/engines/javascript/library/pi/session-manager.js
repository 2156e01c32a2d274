// `ctx.sessionManager`: the transcript and the plugin's own entries, as one branch of pi's entries.

import { need } from "../node/internal/grants.js";
import { cwd, TEMPORARY } from "../node/internal/places.js";
import { calling } from "../sdk/calls.js";
import * as facts from "../sdk/generated/facts.js";
import { Converter, toPiUsage } from "./messages.js";
import { currentModel, thinkingLevel } from "./models.js";
import { session } from "./session.js";

const PAGE = 1000;

/**
 * @template {{ id: string }} T
 * @param {(page: { before?: string, limit: number }) => T[]} readPage
 */
function readAll(readPage) {
  let page = readPage({ limit: PAGE });
  let all = page;
  while (page.length === PAGE) {
    page = readPage({ before: page[0]?.id, limit: PAGE });
    all = page.concat(all);
  }
  return all;
}

/** @returns {any[]} */
function branch() {
  const own = session();
  const stored = readAll((page) => own.entries(page));
  const messages = readAll((page) => own.messages(page));
  const known = new Set(messages.map((message) => message.id));
  const following = Map.groupBy(stored, ({ data }) => (known.has(data.after) ? data.after : ""));
  const details = new Map(stored.map(({ data }) => [data.callId, data.details]));
  const converter = new Converter(currentModel());
  const timestamp = own.updatedAt.toISOString();

  const entries = (following.get("") ?? []).flatMap(toPiEntries);
  for (const given of messages) {
    if (given.role !== "notice") {
      const message = converter.convert(given);
      if (message.role === "toolResult") message.details = details.get(message.toolCallId);
      entries.push({ type: "message", id: given.id, timestamp, message });
    }
    entries.push(...(following.get(given.id) ?? []).flatMap(toPiEntries));
  }
  // The host gives only the session's totals, so sums over the branch come out right this way.
  const last = entries.findLast((entry) => entry.message?.role === "assistant");
  if (last) last.message.usage = toPiUsage(facts.usage());
  return entries.map((entry, index) => ({ ...entry, parentId: entries[index - 1]?.id ?? null }));
}

/**
 * @param {{ id: string, data: any }} stored
 * @returns {any[]}
 */
function toPiEntries({ id, data }) {
  if (data.kind === "entry") return [{ ...data.entry, id: `entry-${id}` }];
  if (data.kind !== "message") return [];
  const { role: _, timestamp, ...message } = data.message;
  const written = new Date(timestamp).toISOString();
  return [{ ...message, type: "custom_message", id: `entry-${id}`, timestamp: written }];
}

/** @param {any} entry */
function toMessages(entry) {
  if (entry.type === "message") return [entry.message];
  if (entry.type !== "custom_message") return [];
  const { customType, content, display, details } = entry;
  const timestamp = Date.parse(entry.timestamp);
  return [{ role: "custom", customType, content, display, details, timestamp }];
}

function buildSessionProjection() {
  const entries = branch().map((entry) => ({ sourceEntry: entry, messages: toMessages(entry) }));
  const { provider, id: modelId } = currentModel();
  const messages = entries.flatMap((entry) => entry.messages);
  return { entries, messages, thinkingLevel: thinkingLevel(), model: { provider, modelId } };
}

export const sessionManager = {
  getCwd: cwd,
  getSessionId: () => calling("sessionId"),
  getSessionDir: () => TEMPORARY,
  // As for a session that pi keeps in memory.
  getSessionFile: () => undefined,
  getSessionName: () => session().title || undefined,
  getEntries: branch,
  buildContextEntries: branch,
  buildSessionProjection,
  buildSessionContext: buildSessionProjection,
  getLeafEntry: () => branch().at(-1),
  getLeafId: () => branch().at(-1)?.id ?? null,
  getEntry: (/** @type {string} */ id) => branch().find((entry) => entry.id === id),
  getBranch(/** @type {string | undefined} */ fromId = undefined) {
    const all = branch();
    return fromId ? all.slice(0, all.findIndex((entry) => entry.id === fromId) + 1) : all;
  },
  getLabel(/** @type {string} */ id) {
    need("sessions");
    return facts.labels().find(({ message }) => message === id)?.label;
  },
  getHeader() {
    const { id, createdAt, workspace } = session();
    return { type: "session", version: 3, id, timestamp: createdAt.toISOString(), cwd: workspace };
  },
  getTree: () => branch().reduceRight((children, entry) => [{ entry, children }], []),
};
