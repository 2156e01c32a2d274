// The event `context`. Its handlers return a list of messages, and the host takes edits of pieces.

/** @import { Piece } from "../sdk/generated/types.js" */

import { currentCall } from "../sdk/calls.js";
import { editContext } from "../sdk/generated/api.js";
import * as context from "../sdk/generated/context.js";
import { imply } from "../sdk/manifest.js";
import { enter } from "./calls.js";
import { emitToGuards } from "./emit.js";
import { assistantMessage, parseArguments, textOf } from "./messages.js";
import { session } from "./session.js";
import { fromPiInput, toPiCall, toPiName } from "./tool-names.js";

const PAGE = 1000;

export function claimContext() {
  imply({ permissions: ["sessions"] });
  editContext(() => enter(edit));
}

async function edit() {
  // pi's handlers start from the whole, unedited conversation each time.
  context.restore();
  const pieces = allPieces().filter((piece) => piece.kind !== "system");
  const event = { type: "context", messages: toMessages(pieces) };
  const take = (/** @type {any} */ result) => {
    event.messages = result?.messages ?? event.messages;
  };
  await emitToGuards(event, take);
  event.type = "context_with_system";
  await emitToGuards(event, take);
  apply(pieces, event.messages);
}

function allPieces() {
  let page = context.pieces(undefined, PAGE);
  let all = page;
  while (page.length === PAGE) {
    page = context.pieces(page[0]?.id, PAGE);
    all = page.concat(all);
  }
  return all;
}

/**
 * Each message and part carries its `pieceId`, which outlasts a handler's copying.
 * @param {Piece[]} pieces
 */
function toMessages(pieces) {
  const hasNotices = currentCall().sessionId && pieces.some(({ kind }) => kind === "notice");
  const sent = hasNotices ? session().entries({ limit: PAGE }) : [];
  const custom = sent.flatMap(({ data }) => (data.kind === "message" ? [data.message] : []));
  /** @type {any[]} */
  const messages = [];
  /** @type {string[]} */
  const openCalls = [];
  for (const { id: pieceId, kind, tool = "", text } of pieces) {
    const content = [{ type: "text", text }];
    if (kind === "assistant" || kind === "thinking" || kind === "tool-call") {
      if (messages.at(-1)?.role !== "assistant") messages.push(assistantMessage([], undefined));
      if (kind === "tool-call") openCalls.push(pieceId);
      messages.at(-1).content.push({ ...toAssistantPart(kind, tool, text, pieceId), pieceId });
    } else if (kind === "tool-result") {
      const call = { toolCallId: openCalls.shift(), toolName: toPiName(tool), isError: false };
      messages.push({ role: "toolResult", ...call, content, pieceId });
    } else if (kind === "notice") {
      const own = custom.findLast((message) => text.endsWith(`\n${textOf(message.content)}`));
      messages.push({ role: "custom", customType: "notice", ...own, content: text, pieceId });
    } else if (kind !== "image") messages.push({ role: "user", content, pieceId });
  }
  return messages;
}

/** @param {string} kind @param {string} tool @param {string} text @param {string} id */
function toAssistantPart(kind, tool, text, id) {
  if (kind === "assistant") return { type: "text", text };
  if (kind === "thinking") return { type: "thinking", thinking: text };
  const { name, input } = toPiCall(tool, parseArguments(text));
  return { type: "toolCall", id, name, arguments: input };
}

/**
 * @param {Piece[]} pieces
 * @param {any[]} messages
 */
function apply(pieces, messages) {
  const left = new Map(pieces.map((piece) => [piece.id, piece]));
  let anchor = pieces[0]?.id;
  /** @type {[string, string][]} */
  const insertions = [];
  for (const message of messages) {
    for (const item of message.role === "assistant" ? message.content : [message]) {
      const piece = left.get(item.pieceId) ?? sameTextIn(left, item);
      const text = textFor(item, piece);
      if (!piece) {
        if (anchor && text && item.type !== "toolCall") insertions.push([anchor, text]);
        continue;
      }
      left.delete(piece.id);
      anchor = piece.id;
      if (text !== piece.text) context.rewrite(piece.id, text);
    }
  }
  for (const [after, text] of insertions) context.insertAfter(after, text);
  for (const { id, kind } of left.values()) if (kind !== "image") context.remove(id);
}

/**
 * Finds the piece of a message or a part that a handler has built anew.
 * @param {Map<string, Piece>} left
 * @param {any} item
 */
function sameTextIn(left, item) {
  const pieces = [...left.values()];
  if (item.role === "toolResult") return pieces.find(({ kind }) => kind === "tool-result");
  if (item.type === "toolCall") return left.get(item.id);
  const text = textFor(item, undefined);
  return pieces.find((piece) => piece.text === text);
}

/**
 * @param {any} item
 * @param {Piece | undefined} piece
 * @returns {string}
 */
function textFor(item, piece) {
  if (item.type !== "toolCall") return item.text ?? item.thinking ?? textOf(item.content);
  if (!piece) return "";
  const { input } = toPiCall(piece.tool ?? "", parseArguments(piece.text));
  if (JSON.stringify(input) === JSON.stringify(item.arguments)) return piece.text;
  return JSON.stringify(fromPiInput(item.name, item.arguments)[0] ?? {});
}
