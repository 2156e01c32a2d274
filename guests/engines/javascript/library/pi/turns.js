// pi's events of a run. Its "agent run" is a turn here, and its "turn" is one step.
//
// The host's events do not hold up a turn, so they can lag behind its hooks. To keep pi's order,
// each event and hook only has this catch up with the transcript.

/** @import { Message } from "../sdk/messages.js" */

import { currentCall } from "../sdk/calls.js";
import * as facts from "../sdk/generated/facts.js";
import { emit } from "./emit.js";
import { extension } from "./extension.js";
import { assistantMessage, Converter, toPiUsage } from "./messages.js";
import { currentModel } from "./models.js";
import { appendEntry, sendMessage, storeMessage } from "./sending.js";
import { session } from "./session.js";

/**
 * @typedef {object} Run
 * @property {string} id
 * @property {Converter} converter
 * @property {any[]} messages Those that the extension has been told of.
 * @property {number} steps How many have started.
 * @property {{ id?: string, reply?: any, results: any[], resultIds: string[] } | undefined} step
 * @property {{ model: string, events: string[] }[]} replies
 * @property {string} streamed
 */

/** @type {Run | undefined} */
let run;
/** The runs that have begun here, whose late events must not begin them again. @type {string[]} */
let begun = [];
/** The last message that was passed on: null if there was none, undefined if that is unknown. */
/** @type {string | null | undefined} */
let cursor;
/** @type {ReturnType<typeof facts.usage> | undefined} */
let counted;
let compactions = 0;

export function noteStart() {
  compactions = facts.compactions();
  counted = facts.usage();
}

/** For a hook: tells of the running turn, as far as it has come. */
export async function catchUp() {
  const { runId } = currentCall();
  if (!runId) return;
  await begin(runId);
  await advance(runId);
}

/**
 * @param {string} id
 * @param {string} [prompt]
 */
export async function begin(id, prompt) {
  if (begun.includes(id)) return;
  if (run) await end(run.id, "completed");
  begun = [...begun.slice(-50), id];
  if (cursor === undefined) cursor = messageBefore(prompt);
  const converter = new Converter(currentModel());
  run = { id, converter, messages: [], steps: 0, step: undefined, replies: [], streamed: "" };
  await emit({ type: "agent_start" });
  await startStep(run);
}

/** @param {string} [prompt] */
function messageBefore(prompt) {
  let isFound = false;
  for (const message of session().newestFirst()) {
    if (isFound) return message.id;
    isFound = message.role === "user" && (prompt === undefined || message.text === prompt);
  }
  return null;
}

/**
 * @param {string} id
 * @param {boolean} [isOver]
 */
export async function advance(id, isOver = false) {
  const own = run;
  if (own?.id !== id) return;
  const unseen = [];
  for (const message of session().newestFirst()) {
    if (message.id === cursor) break;
    unseen.unshift(message);
  }
  const waitsForStream = !isOver && extension.handlers.has("provider_stream_event");
  for (const message of unseen) {
    const isNextRun = message.role === "user" && own.messages.at(-1)?.stopReason === "stop";
    if (isNextRun || (message.role === "assistant" && waitsForStream && !own.replies[0])) break;
    cursor = message.id;
    if (message.role !== "notice") await tell(own, message);
  }
  const goesOn = own.messages.at(-1)?.role === "toolResult" && currentCall().runId === id;
  if (!isOver && goesOn) await startStep(own);
}

/** @param {string} id @param {Run["replies"][number]} reply */
export function noteReply(id, reply) {
  if (run?.id === id) run.replies.push(reply);
}

export function currentRun() {
  return run?.id;
}

/** @param {string} id @param {string} delta */
export async function stream(id, delta) {
  if (run?.id !== id) return;
  run.streamed += delta;
  const message = assistantMessage([{ type: "text", text: run.streamed }], currentModel());
  const assistantMessageEvent = { type: "text_delta", contentIndex: 0, delta, partial: message };
  await emit({ type: "message_update", message, assistantMessageEvent });
}

/** @param {Run} own */
async function startStep(own) {
  if (own.step) return own.step;
  own.step = { results: [], resultIds: [] };
  await emit({ type: "turn_start", turnIndex: own.steps++, timestamp: Date.now() });
  return own.step;
}

/** @param {Run} own @param {Message} given */
async function tell(own, given) {
  const step = await startStep(own);
  const message = own.converter.convert(given);
  own.messages.push(message);
  if (message.role === "toolResult") {
    const { toolCallId, toolName, content, isError } = message;
    await emit({ type: "tool_execution_end", toolCallId, toolName, result: { content }, isError });
    step.results.push(message);
    step.resultIds.push(given.id);
  }
  await emit({ type: "message_start", message });
  if (message.role === "assistant") {
    Object.assign(step, { id: given.id, reply: message });
    message.usage = usageSinceLastReply();
    own.streamed = "";
    await tellStream(own.replies.shift(), message);
  }
  await emit({ type: "message_end", message });

  const calls = step.reply?.content.filter((/** @type {any} */ it) => it.type === "toolCall");
  for (const { id, name, arguments: args } of step.reply === message ? calls : []) {
    await emit({ type: "tool_execution_start", toolCallId: id, toolName: name, args });
  }
  if (!calls || step.results.length < calls.length) return;
  own.step = undefined;
  const texts = await emitBoundary({
    type: "turn_end",
    turnIndex: own.steps - 1,
    message: step.reply,
    toolResults: step.results,
    messageEntryId: step.id,
    toolResultEntryIds: step.resultIds,
  });
  if (texts) session().submit(texts, "steer");
}

/** @param {Run["replies"][number] | undefined} reply @param {any} message */
async function tellStream(reply, { provider, api, model }) {
  for (const text of reply?.events ?? []) {
    if (!text.startsWith("{")) continue;
    await emit({ type: "provider_stream_event", provider, api, model, data: JSON.parse(text) });
  }
}

function usageSinceLastReply() {
  const [before, now] = [counted, facts.usage()];
  counted = now;
  const added = (/** @type {keyof typeof now} */ key) => (now[key] ?? 0) - (before?.[key] ?? 0);
  return toPiUsage({
    inputTokens: added("inputTokens"),
    cachedTokens: added("cachedTokens"),
    outputTokens: added("outputTokens"),
    cost: added("cost"),
    contextTokens: now.contextTokens,
  });
}

/**
 * Emits an event whose handlers may add entries and have the model go on. Returns what the model
 * is then to be told.
 * @param {{ type: string, [field: string]: unknown }} fields
 */
export async function emitBoundary(fields) {
  const messages = run?.messages ?? [];
  const context = { contextMessages: messages, llmMessages: messages, pendingMessages: [] };
  /** @type {any} */
  const event = { ...fields, entries: [], continue: false, outcome: "completed" };
  event.context = { ...context, contextEntries: [], canContinue: true };
  await emit(event, (result) => {
    event.entries = result?.entries ?? event.entries;
    event.continue = result?.continue ?? event.continue;
  });
  const texts = [];
  for (const entry of event.entries) {
    if (entry.type === "custom") appendEntry(entry.customType, entry.data);
    else if (entry.type === "custom_message" && event.continue) texts.push(storeMessage(entry));
    else if (entry.type === "custom_message") sendMessage(entry);
  }
  return texts.join("\n\n") || undefined;
}

/** @param {string} id @param {string} outcome @param {string} [reason] */
export async function end(id, outcome, reason) {
  if (run?.id !== id) return;
  await advance(id, true);
  const { messages } = run;
  run = undefined;
  if (outcome !== "completed") {
    if (messages.at(-1)?.role !== "assistant") messages.push(assistantMessage([], currentModel()));
    const stopReason = outcome === "stopped" ? "aborted" : "error";
    Object.assign(messages.at(-1), { stopReason, errorMessage: reason });
  }
  if (facts.compactions() > compactions) {
    compactions = facts.compactions();
    const compactionEntry = { type: "compaction", summary: "" };
    await emit({ type: "session_compact", compactionEntry, reason: "threshold", willRetry: false });
  }
  await emit({ type: "agent_end", messages });
  await emit({ type: "agent_settled", aborted: outcome === "stopped" });
}
