// The events `tool_call` and `tool_result`, and tools that replace a built-in one.

/** @import { Amendment, Verdict } from "../sdk/hooks.js" */
/** @import { Output, ToolUse } from "../sdk/tools.js" */

import { load } from "sideroom:engine";
import { cwd } from "../node/internal/places.js";
import { currentCall } from "../sdk/calls.js";
import { callId } from "../sdk/generated/running-tool.js";
import { afterTool, beforeTool } from "../sdk/hooks.js";
import { offerPendingCall } from "./built-in-tools.js";
import { enter } from "./calls.js";
import { createContext, unabortedSignal } from "./context.js";
import { extension, handlersOf } from "./extension.js";
import { textOf } from "./messages.js";
import { countUses, listensTo } from "./source.js";
import { fromPiInput, fromPiName, isBuiltIn, toPiCall } from "./tool-names.js";
import { toPiResult } from "./tool-results.js";
import { amended, execute, judge, keepDetails } from "./tool-runner.js";

/**
 * The overrides that are under way, by call. `resume` gives one the built-in tool's output.
 * @type {Map<string, { result: Promise<any>, resume?: (output: Output) => void }>}
 */
const overriding = new Map();
let overridingRun = "";

/** @param {boolean} followsTurns */
export function claimToolHooks(followsTurns) {
  const replaced = [...extension.tools.keys()].filter(isBuiltIn).map(fromPiName);
  const makers = ["Bash", "Read", "Write", "Edit", "Grep", "Find"];
  const mayReplaceLater =
    countUses("registerTool") > extension.tools.size &&
    makers.some((it) => countUses(`create${it}Tool`) + countUses(`create${it}ToolDefinition`) > 0);
  const shell = listensTo("user_bash") ? ["bash"] : [];
  const judged = listensTo("tool_call") || mayReplaceLater ? ["*"] : [...replaced, ...shell];
  const seen = listensTo("tool_result") || mayReplaceLater ? ["*"] : replaced;
  const catchUp = () => followsTurns && load("/library/pi/turns.js").catchUp();
  if (judged.length > 0) {
    beforeTool([...new Set(judged)], (use) =>
      enter(async () => {
        await catchUp();
        return before(use);
      }),
    );
  }
  if (seen.length > 0) afterTool(seen, (use, output) => enter(() => after(use, output)));
}

/**
 * @param {ToolUse} use
 * @returns {Promise<Verdict | undefined>}
 */
async function before(use) {
  const { name, input } = toPiCall(use.name, use.arguments);
  if (currentCall().caller === "user" && name === "bash") {
    const answer = await runUsersCommand(input.command);
    if (answer) return { answer };
  }
  const call = { toolName: name, toolCallId: callId() ?? "", input };
  const original = JSON.stringify(input);
  const reason = await judge(call);
  if (reason !== undefined) return { deny: reason };

  const { runId = "" } = currentCall();
  // A call that was refused after this hook never comes to the next.
  if (runId !== overridingRun) overriding.clear();
  overridingRun = runId;
  const definition = isBuiltIn(name) && extension.tools.get(name);
  const isUnderWay = call.toolCallId !== "" && overriding.has(call.toolCallId);
  if (definition && !isUnderWay) return override(definition, call, use);
  if (JSON.stringify(call.input) === original) return undefined;
  const [rewrite, ...more] = fromPiInput(name, call.input);
  if (rewrite && more.length === 0) return { rewrite };
  return { deny: "The extension has changed the number of edits, but a call here makes one." };
}

/**
 * Runs an override until it has a result, or calls the tool that it replaces.
 * @param {any} definition
 * @param {{ toolCallId: string, input: Record<string, any> }} call
 * @param {ToolUse} use
 * @returns {Promise<Verdict | undefined>}
 */
async function override(definition, { toolCallId, input }, use) {
  const handover = Promise.withResolvers();
  const output = Promise.withResolvers();
  offerPendingCall({
    name: use.name,
    take(args) {
      handover.resolve({ args });
      return /** @type {Promise<Output>} */ (output.promise);
    },
  });
  const result = execute(definition, toolCallId, input, undefined);
  /** @type {any} */
  const first = await Promise.race([handover.promise, result.then((own) => ({ own }))]);
  offerPendingCall(undefined);
  overriding.set(toolCallId, { result, resume: first.args && output.resolve });
  if (first.own) return { answer: { text: textOf(first.own.content), isError: first.own.isError } };
  const isSame = Object.keys({ ...first.args, ...use.arguments }).every(
    (key) => JSON.stringify(first.args[key]) === JSON.stringify(use.arguments[key]),
  );
  return isSame ? undefined : { rewrite: first.args };
}

/**
 * @param {ToolUse} use
 * @param {Required<Output>} output
 * @returns {Promise<Amendment | undefined>}
 */
async function after(use, output) {
  const { name, input } = toPiCall(use.name, use.arguments);
  const definition = extension.tools.get(name);
  // The handlers have seen this result already, with its details.
  if (definition && !isBuiltIn(name)) return undefined;
  const toolCallId = callId() ?? "";
  const pending = overriding.get(toolCallId);
  overriding.delete(toolCallId);
  pending?.resume?.(output);
  const own = pending?.resume ? await pending.result : undefined;
  // Another hook may have changed an override's answer since.
  const given = own ?? toPiResult(output, (await pending?.result)?.details);
  const result = await amended({ toolName: name, toolCallId, input }, given);
  if (definition) keepDetails(definition, toolCallId, use.arguments, result);
  const [text, isError] = [textOf(result.content), Boolean(result.isError)];
  if (text === output.text && isError === output.isError) return undefined;
  return { output: { text, isError } };
}

/**
 * The event `user_bash`, whose handler may run a `!command` in its own way.
 * @param {string} command
 * @returns {Promise<Output | undefined>}
 */
async function runUsersCommand(command) {
  const event = { type: "user_bash", command, excludeFromContext: false, cwd: cwd() };
  for (const handler of handlersOf(event.type)) {
    const { result, operations } = (await handler(event, createContext())) ?? {};
    if (result) return { text: result.output, isError: result.exitCode !== 0 };
    if (!operations) continue;
    /** @type {Uint8Array[]} */
    const chunks = [];
    const onData = (/** @type {any} */ chunk) => chunks.push(Buffer.from(chunk));
    const options = { onData, signal: unabortedSignal() };
    const { exitCode } = await operations.exec(command, event.cwd, options);
    return { text: Buffer.concat(chunks).toString(), isError: exitCode !== 0 };
  }
  return undefined;
}
