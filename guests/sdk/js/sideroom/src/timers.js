// Has the plugin called later, by a `timer` event. Needs the permission `timers`.

import * as host from "sideroom:plugin/timers@0.1.1";
import { Invalid, refusable } from "./failure.js";

/**
 * Fires once, for the calling session. It replaces that session's timer of this name.
 * @param {string} name
 * @param {number} afterMs
 */
export function start(name, afterMs) {
  // The binding would wrap it around, and fire far too soon.
  if (!(afterMs >= 0 && afterMs < 2 ** 32)) {
    throw new Invalid(`${afterMs} ms is not between 0 and 49 days`);
  }
  refusable(() => host.start(name, afterMs));
}

/** @param {string} name */
export function cancel(name) {
  refusable(() => host.cancel(name));
}
