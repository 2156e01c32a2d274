// The `ctx` that handlers, tools and commands get. Each member asks the host when it is read, so
// one that the extension keeps stays right.

import { load } from "sideroom:engine";
import { refusal } from "../engine/unsupported.js";
import { need } from "../node/internal/grants.js";
import { cwd } from "../node/internal/places.js";
import * as controls from "../sdk/generated/controls.js";
import * as facts from "../sdk/generated/facts.js";
import { postpone } from "./calls.js";
import { tellFailure } from "./emit.js";
import { currentModel, modelRegistry, thinkingLevel } from "./models.js";
import { isIdle, session, waitForIdle } from "./session.js";
import { createUi } from "./ui/index.js";

/** @type {unknown} */
let ui;

/** @returns {typeof import("./new-sessions.js")} */
const newSessions = () => load("/library/pi/new-sessions.js");

/** @returns {typeof import("./prompt.js")} */
const prompt = () => load("/library/pi/prompt.js");

/** The host ends a stopped call outright, so nothing is left to tell. */
export function unabortedSignal() {
  return new AbortController().signal;
}

/** @param {Record<string, unknown>} [more] */
export function createContext(more) {
  return {
    mode: "tui",
    // With nobody there, each question is answered with no.
    hasUI: true,
    scopedModels: [],
    modelRegistry,
    get ui() {
      ui ??= createUi();
      return ui;
    },
    get cwd() {
      return cwd();
    },
    get sessionManager() {
      return load("/library/pi/session-manager.js").sessionManager;
    },
    get model() {
      return currentModel();
    },
    get thinkingLevel() {
      return thinkingLevel();
    },
    get signal() {
      return isIdle() ? undefined : unabortedSignal();
    },
    isIdle,
    isProjectTrusted: () => false,
    hasPendingMessages: () => session().queue().length > 0,
    // Stopping waits for the turn, which may be waiting for this call.
    abort: () => postpone(() => session().stop()),
    shutdown,
    getContextUsage,
    compact,
    getSystemPrompt: () => prompt().systemPrompt(),
    ...more,
  };
}

export function createCommandContext() {
  return createContext({
    waitForIdle,
    getSystemPromptOptions: () => prompt().promptOptions(),
    newSession: (/** @type {any} */ options) => newSessions().newSession(options),
    fork: (/** @type {string} */ id, /** @type {any} */ options) => newSessions().fork(id, options),
    navigateTree: () => Promise.reject(refusal("ctx.navigateTree")),
    switchSession: () => Promise.reject(refusal("ctx.switchSession")),
    reload: () => Promise.reject(refusal("ctx.reload")),
  });
}

function shutdown() {
  need("quit");
  controls.quit();
}

function getContextUsage() {
  need("sessions");
  const { contextTokens: tokens, contextWindow = 0 } = facts.usage();
  return { tokens, contextWindow, percent: contextWindow ? (100 * tokens) / contextWindow : null };
}

/** @param {{ customInstructions?: string, onComplete?: () => void, onError?: () => void }} [options] */
function compact({ customInstructions, onComplete, onError } = {}) {
  const compactWhenIdle = async () => {
    await waitForIdle();
    const tokensBefore = getContextUsage().tokens;
    session().compact(customInstructions);
    return { summary: "", firstKeptEntryId: "", tokensBefore };
  };
  compactWhenIdle()
    .then(onComplete, onError)
    .catch((error) => tellFailure("Its compaction", error));
}
