// node:process. Nothing in it tells of the user's machine, but for the workspace.

import { load } from "sideroom:engine";
import { refusal } from "../engine/unsupported.js";
import { log } from "../sdk/log.js";
import { Emitter } from "./events.js";
import { codec, toBytes } from "./internal/encodings.js";
import { standIns, systemError } from "./internal/errors.js";
import { writeError, writeOutput } from "./internal/output.js";
import { cwd } from "./internal/places.js";
import { variables } from "./internal/variables.js";

/** @param {(text: string) => void} take */
function outputStream(take) {
  return Object.assign(new Emitter(), {
    isTTY: false,
    writable: true,
    /** @type {(data: unknown, ...rest: any[]) => boolean} */
    write(data, ...rest) {
      take(typeof data === "string" ? data : codec().toText(toBytes(data)));
      if (typeof rest.at(-1) === "function") queueMicrotask(rest.at(-1));
      return true;
    },
  });
}

export const env = variables();
export const platform = "linux";
export const arch = "wasm32";
export const pid = 1;
export const argv = ["node"];
export const execPath = "node";
/** The release of Node whose modules the library follows. Packages choose their code by it. */
export const versions = { node: "22.0.0" };
export const version = `v${versions.node}`;
export const stdout = outputStream(writeOutput);
export const stderr = outputStream(writeError);
export const stdin = Object.assign(new Emitter(), { isTTY: false, readable: false });
export { cwd };

/** @type {(callback: (...values: unknown[]) => void, ...values: unknown[]) => void} */
export function nextTick(callback, ...values) {
  queueMicrotask(() => callback(...values));
}

export function hrtime([seconds, nanoseconds] = [0, 0]) {
  const passed = Math.round(performance.now() * 1e6) - seconds * 1e9 - nanoseconds;
  return [Math.floor(passed / 1e9), passed % 1e9];
}
hrtime.bigint = () => BigInt(Math.round(performance.now() * 1e6));

export function uptime() {
  return performance.now() / 1000;
}

export function exit(code = 0) {
  throw refusal(`process.exit(${code})`);
}

/**
 * Reaches only the script's own children. A negative number names one with all that it has started.
 * @type {(id: number, signal?: string | number) => boolean}
 */
export function kill(id, signal) {
  if (id === pid && signal === 0) return true;
  if (id === pid) throw refusal("process.kill of the plugin itself");
  const child = load("/library/node/internal/child.js").children.get(Math.abs(id));
  if (!child) throw systemError("ESRCH", "kill");
  return child.kill(signal);
}

/** @param {unknown} warning */
export function emitWarning(warning) {
  log(String(warning), "warning");
}

/** It can be listened to, but no signal and no `exit` ever comes. */
export const process = Object.assign(new Emitter(), {
  ...standIns("process", "abort chdir cpuUsage memoryUsage umask"),
  ...{
    arch,
    argv,
    cwd,
    emitWarning,
    env,
    execArgv: [],
    execPath,
    exit,
    hrtime,
    kill,
    nextTick,
    pid,
  },
  ...{ platform, stderr, stdin, stdout, uptime, version, versions },
  release: { name: "node" },
  [Symbol.toStringTag]: "process",
});

Object.defineProperty(process, "env", { get: variables, set: (it) => Object.assign(env, it) });

export default process;
