// node:module.

import { requireIn } from "../engine/require.js";
import { fileURLToPath } from "./url.js";

export const builtinModules = [
  ...[
    "assert",
    "assert/strict",
    "buffer",
    "child_process",
    "crypto",
    "events",
    "fs",
    "fs/promises",
  ],
  ...["async_hooks", "net"],
  ...["module", "os", "path", "path/posix", "perf_hooks", "process", "readline", "stream"],
  ...["stream/promises", "string_decoder", "timers", "timers/promises", "tty", "url", "util"],
];

/** @param {string} name */
export function isBuiltin(name) {
  return builtinModules.includes(name.replace(/^node:/, ""));
}

/** @param {string | URL} from */
export function createRequire(from) {
  return requireIn(`${from}`.startsWith("file:") ? fileURLToPath(from) : `${from}`);
}

export default { builtinModules, createRequire, isBuiltin };
