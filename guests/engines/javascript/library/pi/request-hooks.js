// The events that change what is on its way to a model: input, a request's body and a compaction.

import { load } from "sideroom:engine";
import { compactor, onInput, onRequest } from "../sdk/generated/api.js";
import { enter } from "./calls.js";
import { unabortedSignal } from "./context.js";
import { emit, emitToGuards } from "./emit.js";
import { Converter } from "./messages.js";
import { isIdle } from "./session.js";
import { listensTo } from "./source.js";

export function claimRequestHooks() {
  if (listensTo("input")) onInput((text) => enter(() => input(text)));
  if (listensTo("before_provider_request")) onRequest((_, body) => enter(() => request(body)));
  if (listensTo("session_before_compact")) {
    compactor((messages, instructions) => enter(() => summarize(messages, instructions)));
  }
}

/** @param {string} text */
async function input(text) {
  const streamingBehavior = isIdle() ? undefined : "followUp";
  const event = { type: "input", text, source: "interactive", streamingBehavior };
  let isHandled = false;
  await emitToGuards(event, (result) => {
    if (result?.action === "transform") event.text = result.text;
    isHandled = result?.action === "handled";
    return isHandled;
  });
  if (isHandled) return { handled: "" };
  return event.text === text ? undefined : { rewrite: event.text };
}

/**
 * Returns the members that the handlers have changed.
 * @param {Record<string, unknown>} body
 */
async function request(body) {
  const event = { type: "before_provider_request", payload: structuredClone(body) };
  await emit(event, (result) => {
    event.payload = result ?? event.payload;
  });
  const changed = Object.keys({ ...body, ...event.payload }).filter(
    (key) => JSON.stringify(body[key]) !== JSON.stringify(event.payload[key]),
  );
  if (changed.length === 0) return undefined;
  return Object.fromEntries(changed.map((key) => [key, event.payload[key] ?? null]));
}

/**
 * @param {import("../sdk/messages.js").Message[]} messages
 * @param {string} instructions
 */
async function summarize(messages, instructions) {
  const converter = new Converter(undefined);
  const characters = messages.reduce((sum, { text }) => sum + text.length, 0);
  const event = {
    type: "session_before_compact",
    preparation: {
      messagesToSummarize: messages.map((message) => converter.convert(message)),
      turnPrefixMessages: [],
      isSplitTurn: false,
      firstKeptEntryId: "",
      tokensBefore: Math.ceil(characters / 4),
      fileOps: { read: new Set(), written: new Set(), edited: new Set() },
      settings: { enabled: true },
    },
    get branchEntries() {
      return load("/library/pi/session-manager.js").sessionManager.getBranch();
    },
    customInstructions: instructions || undefined,
    reason: isIdle() ? "manual" : "threshold",
    willRetry: false,
    signal: unabortedSignal(),
  };
  /** @type {string | undefined} */
  let summary;
  await emit(event, (result) => {
    summary = result?.compaction?.summary ?? summary;
  });
  return summary;
}
