// The events at a session's start and end, and before it is left or forked.

import { load } from "sideroom:engine";
import { need } from "../node/internal/grants.js";
import { report } from "../sdk/boundary.js";
import { onSession } from "../sdk/generated/api.js";
import { afterStart, claimTimers, enter, wakeSoon } from "./calls.js";
import { emit } from "./emit.js";
import { listensTo, programsRunAt, uses } from "./source.js";

/** What a start may use that has to ask the user. */
const ASKING = ["fs", "child_process", "exec", "fetch", "setActiveTools", "confirm", "select"];

export function claimSessionHooks() {
  const starts = listensTo("session_start", "session_shutdown", "resources_discover");
  if (!starts && !listensTo("session_before_switch", "session_before_fork")) return;
  // Nobody can be asked while a session is being made, so such a start waits for the next call.
  const startsLater = starts && uses(...ASKING);
  if (startsLater) claimTimers();
  if (listensTo("session_shutdown")) afterStart(askAheadForShutdown);
  onSession(async (moment) => {
    if (moment === "ended" && !listensTo("session_shutdown")) return undefined;
    if (moment !== "started") return enter(() => tell(moment));
    if (startsLater) wakeSoon();
    else await enter(() => undefined);
    return undefined;
  });
}

/** Nobody can be asked at the end either. */
function askAheadForShutdown() {
  for (const program of programsRunAt("session_shutdown")) {
    try {
      need(`exec:${program}`);
    } catch (error) {
      report(error);
    }
  }
}

/** @param {import("../sdk/generated/types.js").Moment} moment */
async function tell(moment) {
  if (moment === "ended") await emit({ type: "session_shutdown", reason: "quit" });
  if (moment === "leaving") return objection({ type: "session_before_switch", reason: "new" });
  if (moment !== "forking" || !listensTo("session_before_fork")) return undefined;
  const entryId = load("/library/pi/session-manager.js").sessionManager.getLeafId() ?? "";
  return objection({ type: "session_before_fork", entryId, position: "at" });
}

/** @param {{ type: string, [field: string]: unknown }} event */
async function objection(event) {
  let isCancelled = false;
  await emit(event, (result) => {
    isCancelled = Boolean(result?.cancel);
    return isCancelled;
  });
  return isCancelled ? "The extension has cancelled this." : undefined;
}
