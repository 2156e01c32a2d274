// Runs an extension that was written for pi, and claims only the hooks that it needs.

import { load } from "sideroom:engine";
import { imply } from "../sdk/manifest.js";
import { createApi } from "./api.js";
import { claimBus } from "./bus.js";
import { claimTimers, takeOverLoop } from "./calls.js";
import { claimCommands } from "./commands.js";
import { claimEvents, followsTurns } from "./events.js";
import { extension } from "./extension.js";
import { claimFlags } from "./flags.js";
import { warnOfLimits } from "./limits.js";
import { claimSessionHooks } from "./session-hooks.js";
import { listensTo, uses } from "./source.js";
import { claimTools } from "./tools.js";
import { registerUi } from "./ui/index.js";

/** Members of pi's API by the permission that they need. Any other is asked for at its first use. */
const PERMISSIONS = {
  sessions: [
    ...["sessionManager", "ctx.model", "getAvailable", "setModel", "hasPendingMessages"],
    ...["getThinkingLevel", "setThinkingLevel", "ctx.thinkingLevel", "getContextUsage"],
    ...["sendMessage", "sendUserMessage", "appendEntry", "getSystemPrompt", "waitForIdle"],
    ...["getSessionName", "setSessionName", "setLabel", "newSession", "ctx.fork"],
    ...["getActiveTools", "getAllTools", "setActiveTools", "ctx.compact", "ctx.abort"],
  ],
  notices: ["sendMessage", "notify", "customType"],
  "list-commands": ["getCommands"],
};

/** Read at a session's start, when the user cannot be asked, and so declared by what names them. */
const PROJECT_SETTINGS = {
  ".pi/**": ['".pi"', '".pi/', "'.pi'", "CONFIG_DIR_NAME"],
  ".mcp.json": ['".mcp.json"'],
};

/** What may go on after a call has ended. */
const LASTING = [
  ...["setTimeout", "setInterval", "timers/promises", "watch", "watchFile", "child_process"],
  "ctx.abort",
];

/**
 * @param {(pi: unknown) => unknown} factory The extension's default export.
 * @param {string} entry
 */
export async function adopt(factory, entry) {
  extension.entry = entry;
  takeOverLoop();
  await factory(createApi());

  imply({
    "session-instances": true,
    "asks-at-first-use": true,
    http: { ask: true },
    exec: { ask: true },
  });
  for (const [permission, names] of Object.entries(PERMISSIONS)) {
    if (uses(...names)) imply({ permissions: [permission] });
  }
  for (const [glob, names] of Object.entries(PROJECT_SETTINGS)) {
    if (uses(...names)) imply({ files: { read: [glob] } });
  }
  if (uses("process.env", "getAgentDir")) {
    const description = "What it finds in process.env, each as NAME=VALUE";
    imply({ settings: { environment: { default: [], description } } });
  }
  claimHooks();
  warnOfLimits();
  const { tools, messageRenderers: messages, entryRenderers: entries, shortcuts } = extension;
  registerUi(uses, { tools, messages, entries, shortcuts });
  extension.isAdopted = true;
}

function claimHooks() {
  const isFollowing = followsTurns();
  if (uses(...LASTING)) claimTimers();
  if (uses('"pi"', "'pi'") && uses("child_process", "exec")) {
    load("/library/pi/subagents.js").standInForPi();
  }
  claimFlags();
  claimTools();
  claimBus();
  claimSessionHooks();
  claimEvents();
  if (extension.providers.size + extension.virtualModels.size > 0) {
    load("/library/pi/providers.js").claimProviders();
  }
  claimCommands();
  if (uses("registerTool") || listensTo("tool_call", "tool_result", "user_bash")) {
    load("/library/pi/tool-hooks.js").claimToolHooks(isFollowing);
  }
  if (listensTo("before_agent_start")) load("/library/pi/prompt.js").claimPrompt(isFollowing);
  if (listensTo("context", "context_with_system")) {
    load("/library/pi/model-context.js").claimContext();
  }
  if (listensTo("input", "before_provider_request", "session_before_compact")) {
    load("/library/pi/request-hooks.js").claimRequestHooks();
  }
}
