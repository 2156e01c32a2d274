// Starts programs through the host, which confines them.

import { load } from "sideroom:engine";
import * as exec from "../../sdk/exec.js";
import { Denied } from "../../sdk/failure.js";
import { resolve } from "../path.js";
import { need } from "./grants.js";
import { callIfAny, inWorkspace, isOfSettings, MADE_UP_VARIABLES } from "./places.js";

/** @typedef {{ cwd?: string, env?: Record<string, unknown> }} Setting */

/** @typedef {{ status: number, stdout: Uint8Array, stderr: Uint8Array }} Finished */

/**
 * Programs that the library plays itself, by name. They need no grant.
 * @type {Map<string, (args: string[], options: Setting & { input?: string | Uint8Array }) => Finished>}
 */
export const standIns = new Map();

/**
 * An argument that names one of the script's own files names a copy of it instead.
 * @param {unknown} argument
 */
function reachable(argument) {
  const [, option = "", path = ""] = /^(--?[\w-]+=)?(\/.+)$/.exec(`${argument}`) ?? [];
  const isStored = () => load("/library/node/internal/files/stored.js").storedFiles.stat(path);
  const isOwn = /^\/(plugin|sandbox)\/./.test(path) || (isOfSettings(path) && isStored());
  if (!isOwn) return `${argument}`;
  return option + load("/library/node/internal/files/handover.js").handOver(path);
}

/**
 * Obtains the grant for a program, and puts it in the host's terms.
 * @param {string} program
 * @param {unknown[]} args
 * @param {Setting} setting
 */
export function prepare(program, args, { cwd, env = {} }) {
  const name = program.replace(/^(\/usr(\/local)?|\/opt\/homebrew)?\/s?bin\//, "");
  if (name.includes("/")) {
    throw new Denied(`a plugin starts programs by their bare names, so not ${program}`);
  }
  if (!callIfAny()) throw new Denied("no program runs at the top level; move this into a hook");
  need(`exec:${name}`);
  /** @type {[string, string][]} */
  const environment = [];
  for (const [key, value] of Object.entries(env)) {
    const isMadeUp = Reflect.get(MADE_UP_VARIABLES, key) === value;
    if (value !== undefined && !isMadeUp) environment.push([key, String(value)]);
  }
  return {
    name,
    words: args.map(reachable),
    environment,
    workdir: cwd ? inWorkspace(resolve(cwd)) : undefined,
  };
}

/**
 * Waits for a program. It throws the SDK's failures, such as `Denied`, `NotFound` and `TimedOut`.
 * @param {string} program
 * @param {string[]} [args]
 * @param {Setting & { input?: string | Uint8Array, timeoutMs?: number }} [options]
 * @returns {Finished}
 */
export function run(program, args = [], options = {}) {
  const standIn = standIns.get(program);
  if (standIn) return standIn(args.map(String), options);
  const { name, words, environment, workdir } = prepare(program, args, options);
  const { input, timeoutMs } = options;
  return exec.run(name, words, {
    environment: Object.fromEntries(environment),
    stdin: input,
    workdir,
    timeoutMs: timeoutMs ? Math.min(Math.ceil(timeoutMs), 2 ** 32 - 1) : undefined,
  });
}
