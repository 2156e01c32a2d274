// What has no counterpart here, and the warnings that `plugin check` gives for it.

import { warnings } from "../engine/unsupported.js";
import { listensTo, uses } from "./source.js";

/** These only change how pi draws or counts, so the rest of an extension works without them. */
export const IGNORED_CALLS = ["registerMarkdownTransformer", "registerToolRenderer", "appendUsage"];
export const REFUSED_CALLS = [
  "registerMcpServer",
  "unregisterMcpServer",
  "registerPendingNamespace",
];
const REFUSED_IN_CONTEXT = ["navigateTree", "switchSession", "ctx.reload", "generateImages"];
const SILENT_EVENTS = [
  "project_trust",
  "session_before_tree",
  "session_tree",
  "session_compact_failed",
  "mcp_servers_change",
  "cache_warming_decision",
  "before_provider_headers",
  "after_provider_response",
  "ui_prompt_start",
  "ui_prompt_end",
];

export function warnOfLimits() {
  for (const name of [...REFUSED_CALLS, ...REFUSED_IN_CONTEXT, "modelRegistry.classify"]) {
    if (uses(name)) warnings.add(`${name} is not supported, and fails when it is used`);
  }
  for (const name of [...IGNORED_CALLS, "themePaths"]) {
    if (uses(name)) warnings.add(`${name} is not supported, and has no effect`);
  }
  for (const event of SILENT_EVENTS) {
    if (listensTo(event)) warnings.add(`the event ${event} is not supported, and never comes`);
  }
}
