// Runs one of the extension's tools.

import { need } from "../node/internal/grants.js";
import { describe, report } from "../sdk/boundary.js";
import { Failure } from "../sdk/failure.js";
import * as runningTool from "../sdk/generated/running-tool.js";
import * as tools from "../sdk/tools.js";
import { callBuiltIn } from "./built-in-tools.js";
import { createContext, unabortedSignal } from "./context.js";
import { emit, emitToGuards } from "./emit.js";
import { extension } from "./extension.js";
import { textOf } from "./messages.js";
import { store } from "./sending.js";
import { uses } from "./source.js";
import { fromPiName, isBuiltIn } from "./tool-names.js";
import { cardDetails, toPiResult } from "./tool-results.js";

/**
 * Gives pi's result, in which an exception has become `isError`.
 * @param {any} definition
 * @param {string} id
 * @param {Record<string, any>} given
 * @param {((partial: any) => void) | undefined} onUpdate
 * @returns {Promise<any>}
 */
export async function execute(definition, id, given, onUpdate) {
  try {
    const input = definition.prepareArguments?.(given) ?? given;
    const context = createContext({ executeTool });
    const result = await definition.execute(id, input, unabortedSignal(), onUpdate, context);
    return { isError: false, content: [], ...result };
  } catch (error) {
    const text = error instanceof Error ? error.message : String(error);
    return toPiResult({ text, isError: true });
  }
}

/**
 * Lets the handlers of `tool_result` amend a result, each seeing the others' changes.
 * @param {{ toolName: string, toolCallId: string, input: unknown }} call
 * @param {any} result
 */
export async function amended(call, result) {
  const { content, details, isError } = result;
  const event = { type: "tool_result", ...call, content, details, isError };
  await emitToGuards(event, (changes) => {
    for (const key of /** @type {const} */ (["content", "details", "isError"])) {
      if (changes?.[key] !== undefined) event[key] = changes[key];
    }
  });
  return { ...result, content: event.content, details: event.details, isError: event.isError };
}

/**
 * Keeps a result's details for whoever may read them: the tool's card, and the session manager.
 * @param {any} definition
 * @param {string} callId
 * @param {Record<string, unknown>} args Sideroom's.
 * @param {any} result
 */
export function keepDetails(definition, callId, args, { content, details }) {
  if (details === undefined || details === null) return;
  if (definition.renderResult) {
    const name = fromPiName(definition.name);
    cardDetails(name, args, textOf(content)).set(JSON.parse(JSON.stringify(details)));
  }
  if (uses("sessionManager")) store({ kind: "details", callId, details });
}

/**
 * Answers the host's call of a tool that is no override.
 * @param {any} definition
 * @param {Record<string, any>} args
 */
export async function runTool(definition, args) {
  const toolCallId = runningTool.callId() ?? "";
  const call = { toolName: definition.name, toolCallId, input: structuredClone(args) };
  const own = await execute(definition, toolCallId, call.input, progressReporter(call));
  const result = await amended(call, own);
  keepDetails(definition, toolCallId, args, result);
  const text = textOf(result.content);
  if (result.isError) throw new Failure(text);
  for (const part of result.content) {
    if (part.type === "image") runningTool.attachImage(Buffer.from(part.data, "base64"));
  }
  if (result.terminate) runningTool.endTurn();
  return text;
}

/**
 * Each of pi's updates is the whole result so far, while the host's card only grows.
 * @param {{ toolName: string, toolCallId: string, input: unknown }} call
 */
function progressReporter({ toolName, toolCallId, input }) {
  let shown = "";
  return (/** @type {any} */ partialResult) => {
    emit({ type: "tool_execution_update", toolName, toolCallId, args: input, partialResult });
    const text = textOf(partialResult?.content);
    if (text === shown || (runningTool.callId() ?? "") !== toolCallId) return;
    runningTool.showProgress(text.startsWith(shown) ? text.slice(shown.length) : `\n${text}`);
    shown = text;
  };
}

/**
 * `ctx.executeTool`.
 * @param {string} name
 * @param {Record<string, any>} input
 */
async function executeTool(name, input) {
  const call = { toolName: name, toolCallId: "", input };
  const refused = await judge(call);
  const other = async () => {
    if (isBuiltIn(name) || name === "ls") return callBuiltIn(name, input);
    need("call-tools");
    return toPiResult(tools.call(name, input));
  };
  const definition = extension.tools.get(name) ?? { execute: other };
  const result = refused
    ? toPiResult({ text: refused, isError: true })
    : await amended(call, await execute(definition, "", input, undefined));
  const toolCall = { type: "toolCall", id: "", name, arguments: input };
  return { toolCall, result, isError: result.isError };
}

/**
 * Asks the handlers of `tool_call`, which may change `input`. Returns the reason to refuse, if any.
 * @param {{ toolName: string, toolCallId: string, input: unknown }} call
 */
export async function judge(call) {
  /** @type {string | undefined} */
  let reason;
  const event = { type: "tool_call", ...call };
  try {
    await emitToGuards(event, (verdict) => {
      if (verdict?.block) reason = String(verdict.reason || "The extension has blocked this call.");
      return reason !== undefined;
    });
  } catch (error) {
    // A trap would deny too, but would cost the extension its variables.
    report(error);
    return `Its handler of tool_call failed: ${describe(error)}`;
  }
  call.input = event.input;
  return reason;
}
