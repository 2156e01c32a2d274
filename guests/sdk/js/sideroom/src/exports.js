// Every interface that a plugin can export. The host calls those that its manifest claims.

/** @import * as sessions from "sideroom:plugin/sessions@0.1.1" */
/** @import { Async } from "./boundary.js" */
/** @import * as hooks from "./hooks.js" */
/** @import { Reply } from "./model.js" */
/** @import { Output } from "./tools.js" */

import { countCached } from "sideroom:plugin/model@0.1.1";
import { exported, fail, report, trap } from "./boundary.js";
import { liftEvent } from "./events.js";
import { definitions } from "./hooks.js";
import { fromJson, toJson } from "./json.js";
import { liftMessage } from "./messages.js";
import { find } from "./registry.js";
import { text } from "./values.js";

export * from "./generated/exports.js";

/** @param {Output} output */
function lowerOutput(output) {
  return { text: text(output.text), isError: Boolean(output.isError) };
}

/**
 * @param {hooks.Verdict | undefined} verdict
 * @returns {import("sideroom:plugin/tool-hooks@0.1.1").Verdict}
 */
function lowerVerdict(verdict) {
  if (verdict === undefined) return { tag: "pass" };
  if (typeof verdict === "object" && verdict) {
    if ("deny" in verdict) return { tag: "deny", val: text(verdict.deny) };
    if ("ask" in verdict) return { tag: "ask", val: text(verdict.ask) };
    if ("rewrite" in verdict) return { tag: "rewrite", val: toJson(verdict.rewrite) };
    if ("answer" in verdict) return { tag: "answer", val: lowerOutput(verdict.answer) };
  }
  throw new TypeError(`beforeTool gave ${toJson(verdict)}; return a verdict or nothing`);
}

/**
 * @param {Reply["parts"][number]} part
 * @returns {sessions.Part}
 */
function lowerPart(part) {
  if (part.type === "other") return { tag: part.type, val: toJson(part.data) };
  if (part.type !== "tool-call") return { tag: part.type, val: text(part.text) };
  return { tag: part.type, val: { ...part, arguments: text(part.arguments) } };
}

/** @type {Async<typeof import("sideroom:plugin/tool-provider@0.1.1")>} */
export const toolProvider = {
  listTools: exported(trap, async () => definitions),
  runTool: exported(fail, async (name, input) => text(await find("tool", name)(fromJson(input)))),
};

/** @type {Async<typeof import("sideroom:plugin/tool-hooks@0.1.1")>} */
export const toolHooks = {
  beforeTool: exported(trap, (name, input) => {
    const verdict = find("beforeTool", name, "*")({ name, arguments: fromJson(input) });
    // Most guards answer at once, and promises would cost them a third of their time.
    return verdict?.then ? Promise.resolve(verdict).then(lowerVerdict) : lowerVerdict(verdict);
  }),
  afterTool: exported(trap, async (name, input, seen) => {
    const use = { name, arguments: fromJson(input) };
    /** @type {hooks.Amendment} */
    const { output, context } = (await find("afterTool", name, "*")(use, seen)) ?? {};
    return { output: output && lowerOutput(output), context: context && text(context) };
  }),
};

/** @type {Async<typeof import("sideroom:plugin/commands@0.1.1")>} */
export const commands = {
  runCommand: exported(fail, async (name, rest) => text(await find("command", name)(rest))),
};

/** @type {Async<typeof import("sideroom:plugin/remotes@0.1.1")>} */
export const remotes = {
  runRemote: exported(fail, async (name, body) =>
    toJson(await find("remote", name)(fromJson(body))),
  ),
};

/** @type {Async<typeof import("sideroom:plugin/events@0.1.1")>} */
export const events = {
  onEvent: exported(report, async (event) => {
    const lifted = liftEvent(event);
    const { tag, val } = event.happening;
    if (lifted) await find("onEvent", tag === "other" ? val[0] : tag)(lifted);
  }),
};

/** @type {Async<typeof import("sideroom:plugin/views@0.1.1")>} */
export const views = {
  render: exported(fail, async (place) => toJson(await find("render", place.name)(place))),
  act: exported(fail, async (place, wire) => {
    // The host writes `null` for what is absent.
    const interaction = JSON.parse(wire, (_, value) => value ?? undefined);
    return toJson((await find("action", interaction.action.name)(place, interaction)) ?? {});
  }),
};

/** @type {Async<typeof import("sideroom:plugin/model-provider@0.1.1")>} */
export const modelProvider = {
  replyTo: exported(fail, async (request) => {
    const tools = request.tools.map((tool) => ({ ...tool, schema: fromJson(tool.schema) }));
    const messages = request.messages.map(liftMessage);
    /** @type {Reply} */
    const reply = await find("modelProvider")({ ...request, tools, messages });
    countCached(BigInt(reply.cachedTokens ?? 0), BigInt(reply.cacheWrittenTokens ?? 0));
    return {
      parts: reply.parts.map(lowerPart),
      inputTokens: BigInt(reply.inputTokens ?? 0),
      outputTokens: BigInt(reply.outputTokens ?? 0),
      isCutOff: reply.isCutOff ?? false,
    };
  }),
};
