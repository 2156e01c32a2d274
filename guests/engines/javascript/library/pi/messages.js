// Sideroom's messages in pi's form.

/** @import { Message, Part } from "../sdk/messages.js" */

import { toPiCall } from "./tool-names.js";

/**
 * The prose of a message's `content`.
 * @param {string | { type: string, text?: string }[] | undefined} content
 */
export function textOf(content) {
  if (typeof content === "string") return content;
  const texts = (content ?? []).filter((part) => part.type === "text");
  return texts.map((part) => part.text).join("\n");
}

/** @param {{ inputTokens?: number, cachedTokens?: number, outputTokens?: number, cost?: number, contextTokens?: number }} [used] */
export function toPiUsage(used = {}) {
  const { inputTokens = 0, cachedTokens = 0, outputTokens = 0, cost = 0 } = used;
  return {
    input: inputTokens - cachedTokens,
    output: outputTokens,
    cacheRead: cachedTokens,
    cacheWrite: 0,
    totalTokens: used.contextTokens ?? inputTokens + outputTokens,
    cost: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: cost },
  };
}

/**
 * @param {any[]} content
 * @param {{ api?: string, provider?: string, id?: string } | undefined} model
 * @returns {any}
 */
export function assistantMessage(content, model) {
  return {
    role: "assistant",
    content,
    api: model?.api,
    provider: model?.provider,
    model: model?.id,
    usage: toPiUsage(),
    stopReason: content.some((part) => part.type === "toolCall") ? "toolUse" : "stop",
    timestamp: Date.now(),
  };
}

/**
 * A model's arguments need not be JSON.
 * @param {string} text
 * @returns {Record<string, any>}
 */
export function parseArguments(text) {
  try {
    return Object(JSON.parse(text));
  } catch {
    return {};
  }
}

/** Converts the messages of one conversation in their order, since a result needs its call's name. */
export class Converter {
  /** @type {Map<string, string>} */
  #toolNames = new Map();
  #model;
  #translate;

  /**
   * @param {Parameters<typeof assistantMessage>[1]} model
   * @param {typeof toPiCall} [translate]
   */
  constructor(model, translate = toPiCall) {
    this.#model = model;
    this.#translate = translate;
  }

  /**
   * @param {Message} message
   * @returns {any}
   */
  convert({ role, parts }) {
    const content = this.#content(parts);
    if (role === "assistant") return assistantMessage(content, this.#model);
    const timestamp = Date.now();
    const result = parts.find((part) => part.type === "tool-result");
    if (!result) return { role: "user", content, timestamp };
    const toolName = this.#toolNames.get(result.callId) ?? "";
    const { callId: toolCallId, isError } = result;
    return { role: "toolResult", toolCallId, toolName, content, isError, timestamp };
  }

  /** @param {Part[]} parts */
  #content(parts) {
    /** @type {any[]} */
    const content = [];
    for (const part of parts) {
      if (part.type === "thinking") content.push({ type: "thinking", thinking: part.text });
      else if (part.type === "image") {
        content.push({ type: "image", data: part.base64, mimeType: part.mediaType });
      } else if (part.type === "file") {
        content.push({ type: "text", text: `${part.path}:\n${part.text}` });
      } else if (part.type === "tool-call") {
        const { name, input } = this.#translate(part.name, parseArguments(part.arguments));
        this.#toolNames.set(part.id, name);
        content.push({ type: "toolCall", id: part.id, name, arguments: input });
      } else if (part.type !== "other") content.push({ type: "text", text: part.text });
      else if (content.at(-1)?.type === "thinking") {
        content.at(-1).thinkingSignature = Object(part.data).signature;
      }
    }
    return content;
  }
}
