// The event `before_agent_start`. What its handlers add to the system prompt is the plugin's section.

import { load } from "sideroom:engine";
import { need } from "../node/internal/grants.js";
import { cwd } from "../node/internal/places.js";
import { currentCall } from "../sdk/calls.js";
import { promptSections } from "../sdk/generated/api.js";
import * as facts from "../sdk/generated/facts.js";
import { imply } from "../sdk/manifest.js";
import { Scope, Stored } from "../sdk/storage.js";
import { enter } from "./calls.js";
import { emit } from "./emit.js";
import { Converter, textOf } from "./messages.js";
import { sendMessage } from "./sending.js";
import { session } from "./session.js";
import { getActiveTools } from "./tools.js";

/** Stored, so that after a restart it can still be told from the rest of the prompt. */
const section = new Stored(Scope.session(), "prompt-section", "");
let preparedRun = "";

/** @param {boolean} followsTurns */
export function claimPrompt(followsTurns) {
  imply({ permissions: ["sessions"] });
  promptSections(() =>
    enter(async () => {
      const { runId, sessionId } = currentCall();
      if (!sessionId) return [];
      if (runId && runId !== preparedRun) {
        preparedRun = runId;
        if (followsTurns) await endEarlierRun(runId);
        await prepareRun();
      }
      if (followsTurns) await load("/library/pi/turns.js").catchUp();
      const text = section.get();
      return text ? [{ name: "extension", text }] : [];
    }),
  );
}

/** @param {string} runId */
async function endEarlierRun(runId) {
  /** @type {typeof import("./turns.js")} */
  const turns = load("/library/pi/turns.js");
  const open = turns.currentRun();
  if (open && open !== runId) await turns.end(open, "completed");
}

export function systemPrompt() {
  need("sessions");
  return facts.systemPrompt();
}

export function promptOptions() {
  return {
    cwd: cwd(),
    selectedTools: getActiveTools(),
    hiddenTools: [],
    toolSnippets: {},
    toolGuidelines: {},
    /** @type {string[]} */
    promptGuidelines: [],
    appendSystemPrompt: "",
    /** @type {Record<string, string>} */
    sections: {},
    contextFiles: [],
    skills: [],
  };
}

async function prepareRun() {
  const old = section.get();
  const base = old ? systemPrompt().replace(old, "") : systemPrompt();
  const asked = session()
    .messages({ limit: 20 })
    .findLast(({ role }) => role === "user");
  const content = asked ? new Converter(undefined).convert(asked).content : [];
  const images = content.filter((/** @type {any} */ part) => part.type === "image");
  const options = promptOptions();
  const event = {
    type: "before_agent_start",
    messageType: "user",
    prompt: textOf(content),
    images: images.length > 0 ? images : undefined,
    systemPrompt: base,
    systemPromptOptions: options,
  };
  await emit(event, (result) => {
    if (result?.message) sendMessage(result.message);
    event.systemPrompt = result?.systemPrompt ?? event.systemPrompt;
  });
  const { customPrompt, forceSystemPrompt } = /** @type {Record<string, any>} */ (options);
  const texts = [
    addedTo(base, forceSystemPrompt ?? event.systemPrompt),
    customPrompt,
    options.promptGuidelines.map((line) => `- ${line}`).join("\n"),
    options.appendSystemPrompt,
    ...Object.values(options.sections),
  ];
  const text = texts.flatMap((it) => it?.trim() || []).join("\n\n");
  if (text !== old) section.set(text);
}

/**
 * @param {string} base
 * @param {string} changed
 */
function addedTo(base, changed) {
  if (changed.includes(base)) return changed.replace(base, "");
  const known = new Set(base.split("\n").filter((line) => line.trim()));
  const added = changed.split("\n").filter((line) => !known.has(line));
  return added.join("\n").replace(/\n{3,}/g, "\n\n");
}
