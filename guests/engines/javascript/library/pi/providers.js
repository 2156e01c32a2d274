// Offers the extension's own models: those of a provider with `streamSimple`, and virtual ones.

/** @import { Reply, Request } from "../sdk/model.js" */

import { unsupported } from "../engine/unsupported.js";
import { setting } from "../sdk/config.js";
import { Failure, NotFound, TooLarge } from "../sdk/failure.js";
import { chooseModel } from "../sdk/generated/api.js";
import { modelProvider } from "../sdk/hooks.js";
import { imply } from "../sdk/manifest.js";
import { streamText } from "../sdk/model.js";
import { enter } from "./calls.js";
import { unabortedSignal } from "./context.js";
import { extension } from "./extension.js";
import { Converter } from "./messages.js";
import { toPiModel } from "./models.js";
import { apiKeyOf, offerSignIn } from "./sign-in.js";
import { answerDirectly, route } from "./virtual-models.js";

export function claimProviders() {
  // The providers' own clients check each body with `instanceof FormData`.
  if (!("FormData" in globalThis)) Reflect.set(globalThis, "FormData", unsupported("FormData"));
  for (const [provider, config] of extension.providers) {
    for (const model of config.models) claimModel(`${provider}/${model.id}`, model);
    const settings = {
      [`${provider}-api-key`]: { default: "", description: `The key for ${provider}` },
      [`${provider}-base-url`]: { default: "", description: `Another address for ${provider}` },
    };
    imply({ settings });
    if (config.oauth) offerSignIn(provider, config.oauth);
  }
  for (const [name, model] of extension.virtualModels) claimModel(name, model);
  if (extension.virtualModels.size > 0) {
    imply({ permissions: ["sessions"] });
    chooseModel((usual, step) => enter(() => route(usual, step)));
  }
  modelProvider((request) => enter(() => reply(request)));
}

/**
 * @param {string} name
 * @param {{ contextWindow?: number }} model
 */
function claimModel(name, { contextWindow }) {
  imply({ models: [name] });
  if (contextWindow) imply({ model: { [name]: { "context-window": contextWindow } } });
}

/**
 * The host names a model without its provider.
 * @param {Request} request
 * @returns {Promise<Reply>}
 */
async function reply(request) {
  for (const [provider, { models }] of extension.providers) {
    const isOffered = models.some((/** @type {any} */ { id }) => id === request.model);
    if (isOffered) return stream(provider, request);
  }
  const virtual = [...extension.virtualModels.values()].find(({ id }) => id === request.model);
  if (virtual) return answerDirectly(virtual, request);
  throw new NotFound(`the extension has no model ${request.model}`);
}

/**
 * @param {string} provider
 * @param {Request} request
 */
async function stream(provider, { model: id, system, tools, messages, effort }) {
  const config = extension.providers.get(provider);
  const model = toPiModel(`${provider}/${id}`);
  model.baseUrl = setting(`${provider}-base-url`) || model.baseUrl;
  // The model calls the tools by the schemas that it is given, so nothing is translated.
  const converter = new Converter(model, (name, input) => ({ name, input }));
  const offered = tools.map(({ schema, ...tool }) => ({ ...tool, parameters: schema }));
  const opening = { role: "system", content: system, toolsAdded: offered, timestamp: Date.now() };
  const context = { messages: [opening, ...messages.map((it) => converter.convert(it))] };
  const options = {
    apiKey: await apiKeyOf(provider, config),
    headers: config.headers,
    reasoning: effort,
    signal: unabortedSignal(),
  };
  for await (const event of config.streamSimple(model, context, options)) {
    if (event.type === "text_delta") streamText(event.delta);
    if (event.type === "done") return toReply(event.message);
    if (event.type !== "error") continue;
    const reason = event.error.errorMessage ?? `${provider} has failed`;
    const isFull = /context.length|too long|context window/i.test(reason);
    throw isFull ? new TooLarge(reason) : new Failure(reason);
  }
  throw new Failure(`the stream of ${provider} ended before its reply did`);
}

/**
 * @param {any} message
 * @returns {Reply}
 */
function toReply({ content, usage, stopReason }) {
  /** @type {Reply["parts"]} */
  const parts = [];
  for (const { type, text, thinking, thinkingSignature: signature, ...call } of content) {
    if (type === "text") parts.push({ type, text });
    if (type === "thinking") parts.push({ type, text: thinking });
    if (signature) parts.push({ type: "other", data: { type: "signature", signature } });
    if (type !== "toolCall") continue;
    const { id, name } = call;
    parts.push({ type: "tool-call", id, name, arguments: JSON.stringify(call.arguments) });
  }
  const { input = 0, output = 0, cacheRead = 0, cacheWrite = 0 } = usage ?? {};
  return {
    parts,
    inputTokens: input + cacheRead + cacheWrite,
    outputTokens: output,
    cachedTokens: cacheRead,
    cacheWrittenTokens: cacheWrite,
    isCutOff: stopReason === "length",
  };
}
