// Runs the programs that plugin.toml lists under `[exec]`, confined to the hosts listed there.

import * as host from "sideroom:plugin/exec@0.1.1";
import { refusable } from "./failure.js";
import { toBytes } from "./json.js";

/**
 * Waits for the program. No shell reads the arguments, and no exit status is thrown.
 * @param {string} program
 * @param {string[]} [args]
 * @param {object} [options]
 * @param {Record<string, string>} [options.environment]
 * @param {string | Uint8Array} [options.stdin]
 * @param {string} [options.workdir]
 * @param {number} [options.timeoutMs]
 */
export function run(program, args = [], { environment = {}, stdin = "", ...rest } = {}) {
  const given = { environment: Object.entries(environment), stdin: toBytes(stdin) };
  return refusable(() => host.run({ program, arguments: args, ...given, ...rest }));
}

/** A lasting folder for this plugin and workspace, which only the plugin's programs can see. */
export function dataFolder() {
  return refusable(host.dataFolder);
}

/** Where a program can write, the workspace first. */
export function writableRoots() {
  return refusable(host.writableRoots);
}
