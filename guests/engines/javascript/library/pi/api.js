// The object that an extension's default function gets: pi's ExtensionAPI.

import { load } from "sideroom:engine";
import { refusal, warnings } from "../engine/unsupported.js";
import { need } from "../node/internal/grants.js";
import * as controls from "../sdk/generated/controls.js";
import { events } from "./bus.js";
import { detachable, enter } from "./calls.js";
import { getCommands, registerCommand } from "./commands.js";
import { createContext } from "./context.js";
import { extension, handlersOf } from "./extension.js";
import { getFlag } from "./flags.js";
import { IGNORED_CALLS, REFUSED_CALLS } from "./limits.js";
import { setModel, setThinkingLevel, thinkingLevel } from "./models.js";
import { appendEntry, sendMessage, sendUserMessage } from "./sending.js";
import { session } from "./session.js";
import { getActiveTools, getAllTools, registerTool, setActiveTools } from "./tools.js";

/**
 * @param {string} event
 * @param {import("./extension.js").Handler} handler
 */
function on(event, handler) {
  extension.handlers.set(event, [...handlersOf(event), handler]);
  return () => {
    const others = handlersOf(event).filter((it) => it !== handler);
    extension.handlers.set(event, others);
  };
}

/**
 * @param {string} key
 * @param {{ description?: string, handler: (context: unknown) => unknown }} shortcut
 */
function registerShortcut(key, { description, handler }) {
  const run = () => enter(() => detachable(`Its shortcut ${key}`, () => handler(createContext())));
  extension.shortcuts.set(key, { description, run });
}

/**
 * @param {string | { id: string }} provider
 * @param {any} [config]
 */
function registerProvider(provider, config) {
  const name = typeof provider === "string" ? provider : provider.id;
  const isNew = !extension.providers.has(name);
  if (extension.isAdopted && isNew) throw refusal("pi.registerProvider after the start");
  const whole = { ...extension.providers.get(name), ...config };
  if (whole.streamSimple && whole.models?.length > 0) extension.providers.set(name, whole);
  else {
    const fix = "declare it in config.toml";
    warnings.add(`the provider ${name} is left out, as it lacks streamSimple or models; ${fix}`);
  }
}

/**
 * @param {Map<string, any>} map
 * @returns {(key: string, value: unknown) => void}
 */
const into = (map) => (key, value) => void map.set(key, value);

/** @param {string} name */
function setSessionName(name) {
  need("sessions");
  controls.setTitle(name);
}

/**
 * @param {string} entryId
 * @param {string | undefined} label
 */
function setLabel(entryId, label) {
  need("sessions");
  controls.setLabel(entryId, label);
}

export function createApi() {
  /** @type {Record<string, unknown>} */
  const api = {
    on,
    events,
    registerTool,
    registerCommand,
    registerShortcut,
    registerFlag: into(extension.flags),
    registerMessageRenderer: into(extension.messageRenderers),
    registerEntryRenderer: into(extension.entryRenderers),
    registerProvider,
    unregisterProvider: (/** @type {string} */ name) => void extension.providers.delete(name),
    registerVirtualModel: (/** @type {any} */ model) =>
      void extension.virtualModels.set(`${model.provider}/${model.id}`, model),
    unregisterVirtualModel: (/** @type {string} */ provider, /** @type {string} */ id) =>
      void extension.virtualModels.delete(`${provider}/${id}`),
    getFlag,
    sendMessage,
    sendUserMessage,
    appendEntry,
    setSessionName,
    getSessionName: () => session().title || undefined,
    setLabel,
    exec: (/** @type {unknown[]} */ ...given) => load("/library/pi/exec.js").exec(...given),
    getActiveTools,
    getAllTools,
    setActiveTools,
    getCommands,
    setModel,
    getThinkingLevel: thinkingLevel,
    setThinkingLevel,
    // None of pi's own settings is set here, and it has no server or namespace.
    getSettings: () => ({}),
    getMcpServers: () => [],
    getPendingNamespaces: () => [],
  };
  for (const name of IGNORED_CALLS) api[name] = () => undefined;
  for (const name of REFUSED_CALLS) {
    api[name] = () => {
      throw refusal(`pi.${name}`);
    };
  }
  return api;
}
