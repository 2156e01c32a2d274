// Where a call enters the plugin, and what becomes of an exception that leaves it.

/** @import { Call } from "sideroom:plugin/calls@0.1.1" */

import { sourceLine } from "sideroom:engine";
import { lend } from "./calls.js";
import { Failure } from "./failure.js";
import { log } from "./log.js";

/** @import { Eventual } from "./hooks.js" */

/**
 * An exported interface, any of whose functions may wait for a promise.
 * @template {Record<string, (...parameters: any[]) => unknown>} T
 * @typedef {{ [K in keyof T]: (...parameters: Parameters<T[K]>) => Eventual<ReturnType<T[K]>> }} Async
 */

/**
 * Makes a function into one of an exported interface.
 * @template {unknown[]} Parameters
 * @template Result
 * @param {(error: unknown) => Result} onError
 * @param {(...parameters: Parameters) => Eventual<Result>} answer
 * @returns {(call: Call, ...parameters: Parameters) => Eventual<Result>}
 */
export function exported(onError, answer) {
  return (call, ...parameters) => {
    lend(call);
    try {
      const result = answer(...parameters);
      return result instanceof Promise ? result.catch(onError) : result;
    } catch (error) {
      return onError(error);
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

/**
 * An error's text, and where in the author's own files it was thrown.
 * @param {unknown} error
 */
export function describe(error) {
  const [place] = places(error);
  return place ? `${error} (${place})` : `${error}`;
}

/**
 * The places in the author's own files that an error's stack passes through, innermost first.
 * @param {unknown} error
 */
export function places(error) {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  const frames = [...stack.matchAll(/\/plugin\/(.+?):(\d+):\d+/g)];
  const own = frames.filter(([, file]) => !/(^|\/)node_modules\//.test(file ?? ""));
  const spelled = own.map(([, file, line]) => `${file}:${sourceLine(`${file}`, Number(line))}`);
  return [...new Set(spelled)];
}
