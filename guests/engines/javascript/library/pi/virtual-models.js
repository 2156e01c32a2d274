// Models that only choose another one for each request.

import { refusal } from "../engine/unsupported.js";
import { Failure } from "../sdk/failure.js";
import { Scope, Stored } from "../sdk/storage.js";
import { createContext } from "./context.js";
import { extension } from "./extension.js";
import { Converter, textOf } from "./messages.js";
import { complete, nameOf, toEffort, toPiModel } from "./models.js";
import { sessionManager } from "./session-manager.js";

/**
 * @param {import("../sdk/generated/types.js").ModelChoice} usual
 * @param {number} step
 */
export async function route({ model: name, effort = "off" }, step) {
  const virtual = extension.virtualModels.get(name);
  if (!virtual) return undefined;
  /** @type {Stored<any>} */
  const kept = new Stored(Scope.session(), `route:${name}`, {});
  const { state, previous } = kept.get();
  const request = {
    model: toPiModel(name),
    thinkingLevel: effort,
    reason: step === 0 ? "user" : "continuation",
    previous: previous && { model: toPiModel(previous) },
    state,
    messages: sessionManager.buildSessionContext().messages,
  };
  const chosen = await virtual.route(request, createContext());
  const model = nameOf(chosen.model);
  kept.update(() => ({ state: chosen.state ?? state, previous: model }));
  return { model, effort: toEffort(chosen.thinkingLevel) };
}

/**
 * Answers a request from outside a turn, such as a compaction's.
 * @param {any} virtual
 * @param {import("../sdk/model.js").Request} request
 * @returns {Promise<import("../sdk/model.js").Reply>}
 */
export async function answerDirectly(virtual, { system, tools, effort = "off", ...request }) {
  const model = toPiModel(`${virtual.provider}/${virtual.id}`);
  if (tools.length > 0) throw refusal(`Asking ${nameOf(model)} after its routing has failed`);
  const converter = new Converter(model);
  const messages = request.messages.map((message) => converter.convert(message));
  const asked = { model, thinkingLevel: effort, reason: "direct", messages };
  const chosen = await virtual.route(asked, createContext());
  const reply = await complete(chosen.model, { systemPrompt: system, messages });
  if (reply.errorMessage) throw new Failure(reply.errorMessage);
  return { parts: [{ type: "text", text: textOf(reply.content) }] };
}
