// Asks the user's models, through the host.

import * as bridge from "../../bridge.js";
import { AssistantMessageEventStream } from "./event-stream.js";

/** @type {(model: any, context: any, options?: any) => Promise<any>} */
export const complete = async (model, context, options) => bridge.complete(model, context, options);

/**
 * The host gives a whole reply, so each of its parts arrives as one delta.
 * @type {(model: any, context: any, options?: any) => AssistantMessageEventStream}
 */
export function stream(model, context, options) {
  const events = new AssistantMessageEventStream();
  complete(model, context, options)
    .catch((error) => {
      return { role: "assistant", content: [], stopReason: "error", errorMessage: `${error}` };
    })
    .then((message) => replay(message, events));
  return events;
}

export { complete as completeSimple, stream as streamSimple };

/**
 * @param {any} partial
 * @param {AssistantMessageEventStream} events
 */
function replay(partial, events) {
  events.push({ type: "start", partial });
  for (const [contentIndex, part] of partial.content.entries()) {
    const kind = part.type.toLowerCase();
    const delta = part.text ?? part.thinking ?? JSON.stringify(part.arguments);
    const whole = kind === "toolcall" ? { toolCall: part } : { content: delta };
    events.push({ type: `${kind}_start`, contentIndex, partial });
    events.push({ type: `${kind}_delta`, contentIndex, delta, partial });
    events.push({ type: `${kind}_end`, contentIndex, ...whole, partial });
  }
  const reason = partial.stopReason;
  if (reason === "error" || reason === "aborted") {
    events.push({ type: "error", reason, error: partial });
  } else events.push({ type: "done", reason, message: partial });
}

/**
 * Names a model for `complete`, which fails if the user has no such model.
 * @param {string} provider
 * @param {string} id
 */
export function getModel(provider, id) {
  return { provider, id, name: id };
}

/**
 * Fills in `usage.cost`. A model's prices are for a million tokens.
 * @param {{ cost?: Record<string, number> }} model
 * @param {Record<string, any>} usage
 */
export function calculateCost(model, usage) {
  usage.cost ??= {};
  usage.cost.total = 0;
  for (const kind of ["input", "output", "cacheRead", "cacheWrite"]) {
    usage.cost[kind] = ((model.cost?.[kind] ?? 0) * (usage[kind] ?? 0)) / 1e6;
    usage.cost.total += usage.cost[kind];
  }
  return usage.cost;
}

const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];

/** @param {{ reasoning?: boolean, thinkingLevelMap?: Record<string, unknown> }} model */
export function getSupportedThinkingLevels({ reasoning, thinkingLevelMap: named = {} }) {
  if (!reasoning) return ["off"];
  // A level above "high" exists only for a model that names it.
  return LEVELS.filter((it, at) => (it in named ? named[it] : at <= LEVELS.indexOf("high")));
}

/** @type {(model: object, level: string) => string} */
export function clampThinkingLevel(model, level) {
  const levels = getSupportedThinkingLevels(model);
  return levels.find((it) => LEVELS.indexOf(it) >= LEVELS.indexOf(level)) ?? levels.at(-1) ?? "off";
}

/** @param {{ stopReason?: string, errorMessage?: string }} message */
export function isRetryableAssistantError({ stopReason, errorMessage = "" }) {
  const passing = /\b(429|50[0234]|529)\b|overloaded|rate.?limit|timed? ?out|connection/i;
  return stopReason === "error" && passing.test(errorMessage);
}
