// `ctx.newSession` and `ctx.fork`: a fork that becomes a session of the user's.

import { openSession } from "../sdk/ui.js";
import { createCommandContext } from "./context.js";
import { textOf } from "./messages.js";
import { sendMessage, sendUserMessage } from "./sending.js";
import { actingOn, session } from "./session.js";
import { sessionManager } from "./session-manager.js";

/** @param {{ setup?: Function, withSession?: Function }} [options] */
export async function newSession({ setup, withSession } = {}) {
  /** @type {string[]} */
  const texts = [];
  /** @type {unknown[]} */
  const entries = [];
  await setup?.({
    appendMessage: (/** @type {any} */ message) => texts.push(textOf(message.content)),
    appendCustomMessageEntry: (/** @type {string} */ _, /** @type {any} */ content) =>
      texts.push(textOf(content)),
    appendCustomEntry: (/** @type {string} */ customType, /** @type {unknown} */ data) =>
      entries.push({ kind: "entry", entry: { type: "custom", customType, data } }),
  });
  const made = session().fork({ cut: "empty", context: texts.join("\n\n") || undefined });
  for (const entry of entries) made.appendEntry(entry);
  return goTo(made, withSession);
}

/**
 * @param {string} entryId
 * @param {{ position?: "before" | "at", withSession?: Function }} [options]
 */
export async function fork(entryId, { position = "before", withSession } = {}) {
  const branch = sessionManager.getBranch();
  const index = branch.findIndex((entry) => entry.id === entryId);
  if (index < 0) throw new Error(`this session has no entry ${entryId} to fork from`);
  const kept = branch.slice(0, position === "at" ? index + 1 : index);
  const last = kept.findLast((entry) => entry.type === "message");
  return goTo(session().fork(last ? { cutAfter: last.id } : { cut: "empty" }), withSession);
}

/**
 * @param {import("../sdk/sessions.js").Session} made
 * @param {Function} [withSession]
 */
async function goTo(made, withSession) {
  const id = made.promote();
  made.delete();
  openSession(id);
  const context = Object.assign(createCommandContext(), { sendMessage, sendUserMessage });
  await actingOn(id, () => withSession?.(context));
  return { cancelled: false };
}
