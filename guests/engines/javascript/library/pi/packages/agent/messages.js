// Turns a session's entries and messages into what a model reads.

import { contentText } from "../ai/transcript.js";

/** @typedef {Record<string, any>} Message */
/** @typedef {Record<string, any>} Entry */

/** Enough of a tool's result for a summary. */
const MOST_OF_A_RESULT = 2000;

/**
 * Keeps the roles that a model knows, and makes the others into messages of the user.
 * @param {Message[]} messages
 * @returns {Message[]}
 */
export function convertToLlm(messages) {
  return messages.flatMap((message) => {
    /** @param {string | Message[]} said */
    const fromUser = (said) => {
      const content = typeof said === "string" ? [{ type: "text", text: said }] : said;
      return [{ role: "user", content, timestamp: message.timestamp }];
    };
    switch (message.role) {
      case "custom":
        return fromUser(message.content);
      case "bashExecution":
        if (message.excludeFromContext) return [];
        return fromUser(`$ ${message.command}\n${message.output}\nExit code: ${message.exitCode}`);
      case "branchSummary":
        return fromUser(`A summary of another branch of this session:\n\n${message.summary}`);
      case "compactionSummary":
        return fromUser(`A summary of the session so far:\n\n${message.summary}`);
      default:
        return ["system", "user", "assistant", "toolResult"].includes(message.role) ? message : [];
    }
  });
}

/** @param {Message} call */
function spellCall(call) {
  const pairs = Object.entries(call.arguments ?? {});
  return `${call.name}(${pairs.map(([key, it]) => `${key}=${JSON.stringify(it)}`).join(", ")})`;
}

/** @param {Message[]} messages */
export function serializeConversation(messages) {
  const passages = messages.flatMap(({ role, content = "" }) => {
    const text = contentText(content);
    if (role === "user") return [["User", text]];
    if (role === "toolResult") {
      const left = text.length - MOST_OF_A_RESULT;
      const note = left > 0 ? `\n[${left} more characters]` : "";
      return [["Tool result", text.slice(0, MOST_OF_A_RESULT) + note]];
    }
    if (role !== "assistant") return [];
    const calls = [content].flat().filter((part) => part.type === "toolCall");
    return [
      ["Assistant", text],
      ["Assistant tool calls", calls.map(spellCall).join("; ")],
    ];
  });
  return passages.flatMap(([label, text]) => (text ? `[${label}]: ${text}` : [])).join("\n\n");
}

/**
 * Counts four characters as a token.
 * @param {Message} message
 */
export function estimateTokens(message) {
  const parts = [message.content ?? message.summary ?? message.output ?? ""].flat();
  const texts = parts.map((part) => {
    if (typeof part === "string") return part;
    return part.type === "toolCall" ? spellCall(part) : (part.text ?? part.thinking ?? "");
  });
  return Math.ceil(texts.join("").length / 4);
}

/** @param {Record<string, any>} usage */
export function calculateContextTokens(usage) {
  return usage.totalTokens || usage.input + usage.output + usage.cacheRead + usage.cacheWrite;
}

/** @param {Entry[]} entries */
export function getLatestCompactionEntry(entries) {
  return entries.findLast((entry) => entry.type === "compaction") ?? null;
}

/**
 * Skips lines that are not JSON, as the last one of a file that is being written.
 * @param {string} text
 */
export function parseSessionEntries(text) {
  return text.split("\n").flatMap((line) => {
    try {
      return [JSON.parse(line)];
    } catch {
      return [];
    }
  });
}

/** @param {Entry} entry */
function messagesOf({ type, id: _id, parentId: _parent, ...entry }) {
  if (type === "message") return [entry.message];
  /** @type {Record<string, string>} */
  const roles = {
    custom_message: "custom",
    branch_summary: "branchSummary",
    compaction: "compactionSummary",
  };
  const role = roles[type];
  return role ? [{ ...entry, role, timestamp: Date.parse(entry.timestamp) }] : [];
}

/**
 * What the model is sent at an entry: the latest summary, and the messages that it does not cover.
 * @param {Entry[]} entries
 * @param {string | null} [leafId]
 */
export function buildSessionContext(entries, leafId = entries.at(-1)?.id) {
  const unvisited = new Map(entries.map((entry) => [entry.id, entry]));
  const branch = [];
  for (let entry = unvisited.get(leafId); entry; entry = unvisited.get(entry.parentId)) {
    unvisited.delete(entry.id);
    branch.unshift(entry);
  }
  const summary = getLatestCompactionEntry(branch);
  const first = branch.findIndex((it) => it === summary || it.id === summary?.firstKeptEntryId);
  const kept = branch.slice(Math.max(0, first)).filter((it) => it.type !== "compaction");
  const model = branch.findLast((entry) => entry.type === "model_change");
  return {
    messages: (summary ? [summary, ...kept] : kept).flatMap(messagesOf),
    thinkingLevel: branch.findLast((entry) => entry.thinkingLevel)?.thinkingLevel ?? "off",
    model: model ? { provider: model.provider, modelId: model.modelId } : null,
  };
}
