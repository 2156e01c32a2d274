// pi-ai.

import { randomBytes } from "sideroom:engine";
import { lazily } from "../lazy.js";

export { Type } from "../typebox/type.js";

export const { EventStream, AssistantMessageEventStream, createAssistantMessageEventStream } =
  lazily("ai/event-stream.js");
export const {
  complete,
  completeSimple,
  stream,
  streamSimple,
  getModel,
  calculateCost,
  clampThinkingLevel,
  getSupportedThinkingLevels,
  isRetryableAssistantError,
} = lazily("ai/models.js");
export const { ToolCallArgumentsStream, parseStreamingJson, validateToolArguments } =
  lazily("ai/tool-arguments.js");
export const {
  collapseSystemMessages,
  declarationsEqual,
  getCurrentSystemMessage,
  toToolDeclaration,
  contentText,
  getCurrentSystemPrompt,
  getCurrentTools,
} = lazily("ai/transcript.js");

/** @param {readonly string[]} values */
export function StringEnum(values, options = {}) {
  return { type: "string", enum: [...values], ...options };
}

/** @type {(left: any, right: any) => boolean} */
export const modelsAreEqual = (left, right) =>
  Boolean(left && right) && left.id === right.id && left.provider === right.provider;

export function uuidv7() {
  const random = [...randomBytes(10)].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  const variant = "89ab"[Number.parseInt(random.charAt(0), 16) % 4];
  const time = Date.now().toString(16).padStart(12, "0");
  const digits = `${time}7${random.slice(1, 4)}${variant}${random.slice(4, 19)}`;
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** @type {Set<(sessionId?: string) => void>} */
const cleanups = new Set();

/** @param {(sessionId?: string) => void} cleanUp */
export function registerSessionResourceCleanup(cleanUp) {
  cleanups.add(cleanUp);
  return () => void cleanups.delete(cleanUp);
}

/** @param {string} [sessionId] */
export function cleanupSessionResources(sessionId) {
  for (const cleanUp of cleanups) cleanUp(sessionId);
}
