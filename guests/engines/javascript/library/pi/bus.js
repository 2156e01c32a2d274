// `pi.events`. What is emitted reaches this instance's listeners, and by a service those of other plugins.

import { callIfAny } from "../node/internal/places.js";
import { report } from "../sdk/boundary.js";
import { service } from "../sdk/generated/api.js";
import { broadcast } from "../sdk/generated/plugins.js";
import { imply } from "../sdk/manifest.js";
import { Scope, Stored } from "../sdk/storage.js";
import { inCall } from "./calls.js";
import { tellFailure } from "./emit.js";
import { uses } from "./source.js";

const SERVICE = "pi-events";

/** @type {Map<string, Set<(data: unknown) => unknown>>} */
const listeners = new Map();
let broadcasts = false;

/** A broadcast comes back to its sender too, which knows it by this. */
function ownMark() {
  return new Stored(Scope.memory(), "bus-mark", "").update((old) => old || crypto.randomUUID());
}

export function claimBus() {
  broadcasts = uses("events.emit");
  if (broadcasts) imply({ calls: [`*/${SERVICE}`] });
  if (listeners.size === 0 && !uses("events.on")) return;
  service(SERVICE, async (_, { mark, channel, data }) => {
    if (mark !== ownMark()) await inCall(() => deliver(channel, data));
    return null;
  });
}

/**
 * @param {string} channel
 * @param {unknown} data
 */
function deliver(channel, data) {
  for (const listener of [...(listeners.get(channel) ?? [])]) {
    (async () => listener(data))().catch((error) => {
      tellFailure(`Its listener to ${channel}`, error);
    });
  }
}

export const events = {
  /**
   * @param {string} channel
   * @param {(data: unknown) => unknown} listener
   */
  on(channel, listener) {
    listeners.set(channel, (listeners.get(channel) ?? new Set()).add(listener));
    return () => void listeners.get(channel)?.delete(listener);
  },

  /**
   * @param {string} channel
   * @param {unknown} data
   */
  emit(channel, data) {
    deliver(channel, data);
    if (!broadcasts || !callIfAny()) return;
    try {
      broadcast(SERVICE, { mark: ownMark(), channel, data });
    } catch (error) {
      // As for data with no JSON form, which the listeners here have got all the same.
      report(error);
    }
  },
};
