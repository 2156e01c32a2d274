// Subscribes to those of the host's events that the extension's own need.

import { load } from "sideroom:engine";
import { beforeTurnEnd } from "../sdk/generated/api.js";
import { onEvent } from "../sdk/hooks.js";
import { imply } from "../sdk/manifest.js";
import { afterStart, detachable, enter, whenQuiet } from "./calls.js";
import { emit } from "./emit.js";
import { currentModel, nameOf, thinkingLevel, toPiModel } from "./models.js";
import { wakeThoseWaitingForIdle } from "./session.js";
import { listensTo, uses } from "./source.js";

const OF_A_RUN = ["agent_start", "agent_end", "agent_settled", "agent_before_settle"];
const OF_A_STEP = [
  "turn_start",
  "turn_end",
  "message_start",
  "message_update",
  "message_end",
  "tool_execution_start",
  "tool_execution_end",
  "provider_stream_event",
];

/** @returns {typeof import("./turns.js")} */
const turns = () => load("/library/pi/turns.js");

export function followsTurns() {
  return listensTo(...OF_A_RUN, ...OF_A_STEP, "session_compact");
}

/**
 * @template {keyof import("../sdk/events.js").Events} Kind
 * @param {Kind} kind
 * @param {(event: import("../sdk/events.js").Events[Kind]) => unknown} listen
 */
function follow(kind, listen) {
  imply({ permissions: ["sessions", "loop"] });
  onEvent(kind, (event) => enter(() => detachable("Its handler", () => listen(event))));
}

export function claimEvents() {
  if (followsTurns()) followRuns();
  else if (uses("waitForIdle", "compact", "setFooter", "setHeader")) {
    // The call also has a footer or a header drawn again, with what the turn has changed.
    follow("turn-ended", wakeThoseWaitingForIdle);
  }
  if (listensTo("model_select", "thinking_level_select")) followModel();
  if (listensTo("session_info_changed")) {
    follow("title-changed", ({ title }) => emit({ type: "session_info_changed", name: title }));
  }
}

function followRuns() {
  afterStart(() => turns().noteStart());
  const advance = () => turns().advance(turns().currentRun() ?? "");
  follow("turn-started", ({ run, text }) => turns().begin(run, text));
  follow("turn-ended", async ({ run, outcome, reason }) => {
    // A handler may itself wait for those that are woken here.
    whenQuiet().then(wakeThoseWaitingForIdle);
    await turns().begin(run);
    await turns().end(run, outcome, reason);
  });
  if (listensTo(...OF_A_STEP)) {
    follow("tool-started", advance);
    follow("tool-ended", advance);
  }
  if (listensTo("message_update")) follow("text", ({ run, text }) => turns().stream(run, text));
  if (listensTo("provider_stream_event")) {
    imply({ permissions: ["requests"] });
    follow("provider-replied", (reply) => turns().noteReply(turns().currentRun() ?? "", reply));
  }
  if (listensTo("agent_before_settle")) {
    beforeTurnEnd(() =>
      enter(async () => {
        await turns().catchUp();
        return turns().emitBoundary({ type: "agent_before_settle" });
      }),
    );
  }
}

function followModel() {
  /** @type {{ model?: any, level?: string }} */
  let known = {};
  afterStart(() => {
    known = { model: currentModel(), level: thinkingLevel() };
  });
  let hasHeard = false;
  follow("model-changed", async ({ model: name, effort }) => {
    const [before, model, level] = [known, toPiModel(name), effort ?? "off"];
    known = { model, level };
    // If this event has started the instance, what came before it is unknown.
    const mayBeNew = !hasHeard && level === before.level;
    hasHeard = true;
    const previousModel = nameOf(before.model) === name ? undefined : before.model;
    if (previousModel || mayBeNew) {
      await emit({ type: "model_select", model, previousModel, source: "set" });
    }
    if (level !== before.level) {
      await emit({ type: "thinking_level_select", level, previousLevel: before.level });
    }
  });
}
