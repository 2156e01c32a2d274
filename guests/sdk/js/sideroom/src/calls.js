// The circumstances of the call that the plugin is answering.

/** @import { Call } from "sideroom:plugin/calls@0.1.1" */

import { Invalid } from "./failure.js";

/** @type {Call | undefined} */
let lent;

/** @param {Call} call */
export function lend(call) {
  lent = call;
}

/**
 * An instance answers one call at a time, so any function can ask. The session, its running turn
 * and its workspace are `undefined` where there is no such thing.
 */
export function currentCall() {
  if (!lent) throw new Error("there is no call at the top level; move this into a hook");
  const caller = lent.caller();
  return {
    sessionId: lent.sessionId(),
    runId: lent.runId(),
    workspace: lent.workspace(),
    isEphemeral: lent.isEphemeral(),
    locale: lent.locale(),
    caller: caller.tag,
    callingPlugin: caller.tag === "plugin" ? caller.val : undefined,
  };
}

/** @param {"sessionId" | "workspace"} field */
export function calling(field) {
  const value = currentCall()[field];
  if (value) return value;
  throw new Invalid("this call is made for no session; name a session or a workspace");
}
