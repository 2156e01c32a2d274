// Where a call enters the plugin, and what becomes of an exception that leaves it.

/** @import { Call } from "sideroom:plugin/calls@0.1.1" */

import { lend } from "./calls.js";
import { Failure } from "./failure.js";
import { log } from "./log.js";
import { placesIn } from "./origins.js";

/**
 * An exported interface, any of whose functions may wait for a promise.
 * @template {Record<string, (...parameters: any[]) => unknown>} T
 * @typedef {{ [K in keyof T]: (...parameters: Parameters<T[K]>) => Promise<ReturnType<T[K]>> }} Async
 */

/**
 * Makes a function into one of an exported interface.
 * @template {unknown[]} Parameters
 * @template Result
 * @param {(error: unknown) => Result} onError
 * @param {(...parameters: Parameters) => Promise<Result>} answer
 * @returns {(call: Call, ...parameters: Parameters) => Promise<Result>}
 */
export function exported(onError, answer) {
  return async (call, ...parameters) => {
    lend(call);
    try {
      return await answer(...parameters);
    } catch (error) {
      return onError(error);
    } finally {
      lend(undefined);
    }
  };
}

/**
 * For an export that returns a `failure`, which the bindings take from `payload`.
 * @param {unknown} error
 * @returns {never}
 */
export function fail(error) {
  if (error instanceof Failure) {
    throw { payload: { status: error.status, code: error.code, message: error.message } };
  }
  report(error);
  throw { payload: { status: 500, code: "exception", message: describe(error) } };
}

/** @param {unknown} error */
export function report(error) {
  log([describe(error), ...places(error).slice(1)].join("\n  from "), "error");
}

/**
 * For a hook: the host then denies the call or skips the hook, and shows what was thrown.
 * @param {unknown} error
 * @returns {never}
 */
export function trap(error) {
  throw describe(error);
}

/** @param {unknown} error */
function describe(error) {
  const [place] = places(error);
  return place ? `${error} (${place})` : `${error}`;
}

/** @param {unknown} error */
function places(error) {
  const stack = error instanceof Error ? error.stack : undefined;
  return placesIn(stack ?? "", Reflect.get(globalThis, "sideroomOrigins"));
}
