// Writes to the conversation and to the session's log.

import { refusal } from "../engine/unsupported.js";
import { need } from "../node/internal/grants.js";
import { tellModel } from "../sdk/notices.js";
import { textOf } from "./messages.js";
import { session } from "./session.js";

/**
 * Stores an entry of the plugin's, with the message that it follows.
 * @param {Record<string, unknown>} data
 */
export function store(data) {
  const own = session();
  own.appendEntry({ ...data, after: own.messages({ limit: 1 })[0]?.id });
}

/**
 * @param {string} customType
 * @param {unknown} [data]
 */
export function appendEntry(customType, data) {
  const timestamp = new Date().toISOString();
  store({ kind: "entry", entry: { type: "custom", customType, data, timestamp } });
}

/**
 * Stores a custom message, which the model has yet to be told, and returns its text.
 * @param {any} message
 */
export function storeMessage({ customType, content, display, details }) {
  const timestamp = Date.now();
  const message = { role: "custom", customType, content, display, details, timestamp };
  store({ kind: "message", message });
  return textOf(content);
}

/**
 * @param {any} message
 * @param {{ triggerTurn?: boolean, deliverAs?: string }} [options]
 */
export function sendMessage(message, { triggerTurn, deliverAs } = {}) {
  const text = storeMessage(message);
  if (!text.trim()) return;
  if (triggerTurn && deliverAs !== "nextTurn") {
    // Only a message in the user's place can start a turn.
    session().submit(text, deliverAs === "followUp" ? "queue" : "steer");
  } else {
    need("notices");
    tellModel(text, { to: { session: session().id } });
  }
}

/**
 * @param {string | { type: string, text?: string }[]} content
 * @param {{ deliverAs?: string }} [options]
 */
export function sendUserMessage(content, { deliverAs } = {}) {
  if (typeof content !== "string" && content.some((part) => part.type === "image")) {
    throw refusal("pi.sendUserMessage with an image");
  }
  session().submit(textOf(content), deliverAs === "steer" ? "steer" : "queue");
}
