// What happens in sessions.

/** @import * as wit from "sideroom:plugin/events@0.1.1" */

/** @typedef {{ session: string, parent?: string, at: Date }} Origin */

/**
 * By their names under `events` in plugin.toml. `reason` says why a turn failed, and an inbox
 * event's `run` is the turn that a steer waits for.
 * @typedef {{
 *   "turn-started": Origin & wit.TurnText,
 *   text: Origin & wit.TurnText,
 *   "turn-ended": Origin & { run: string, outcome: wit.Outcome["tag"], reason?: string, answer: string },
 *   inbox: Origin & { action: wit.InboxAction["tag"], run?: string, message: wit.Waiting, depth: number },
 *   closed: Origin & { undelivered: wit.Waiting[] },
 *   timer: Origin & { name: string },
 *   "tool-started": Origin & { id: string, name: string, arguments: string },
 *   "tool-ended": Origin & { id: string, name: string, failed: boolean },
 *   "approval-requested": Origin & { id: string, tool: string, title: string },
 *   "approval-settled": Origin & { id: string, allowed: boolean },
 *   "model-changed": Origin & { model: string, effort: string | null },
 *   "title-changed": Origin & { title: string },
 *   "provider-replied": Origin & { model: string, events: string[] },
 * }} Events
 */

/**
 * @param {wit.Event} event
 * @returns {Events[keyof Events] | undefined}
 */
export function liftEvent({ session, parent, at, happening: { tag, val } }) {
  const origin = { session, parent, at: new Date(Number(at)) };
  switch (tag) {
    case "turn-started":
    case "text":
      return { ...origin, ...val };
    case "turn-ended": {
      const reason = "val" in val.outcome ? val.outcome.val : undefined;
      return { ...origin, ...val, outcome: val.outcome.tag, reason };
    }
    case "inbox": {
      const run = val.action.tag === "steered" ? val.action.val : undefined;
      return { ...origin, ...val, action: val.action.tag, run };
    }
    case "closed":
      return { ...origin, undelivered: val };
    case "timer":
      return { ...origin, name: val };
    case "other":
      return { ...origin, ...JSON.parse(val[1]) };
  }
}
