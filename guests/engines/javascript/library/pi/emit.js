// Passes an event to the extension's handlers.

import { need } from "../node/internal/grants.js";
import { describe, report } from "../sdk/boundary.js";
import { tellUser } from "../sdk/notices.js";
import { createContext } from "./context.js";
import { handlersOf } from "./extension.js";

/**
 * Runs each handler in turn. One that throws is reported, and the others still run.
 * @param {{ type: string, [field: string]: unknown }} event
 * @param {(result: any) => unknown} [take] Gets what each returns. `true` skips the rest.
 */
export async function emit(event, take) {
  for (const handler of handlersOf(event.type)) {
    try {
      const result = await handler(event, createContext());
      if (take?.(result) === true) return;
    } catch (error) {
      tellFailure(`Its handler of ${event.type}`, error);
    }
  }
}

/**
 * Like `emit`, for an event whose handlers may be guards: an exception fails the hook.
 * @param {{ type: string, [field: string]: unknown }} event
 * @param {(result: any) => unknown} take
 */
export async function emitToGuards(event, take) {
  for (const handler of handlersOf(event.type)) {
    if (take(await handler(event, createContext())) === true) return;
  }
}

/**
 * @param {string} what
 * @param {unknown} error
 */
export function tellFailure(what, error) {
  report(error);
  try {
    need("notices");
    tellUser(`${what} failed: ${describe(error)}`, { level: "error" });
  } catch {
    // The log has it.
  }
}
