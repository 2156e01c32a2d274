// `console`, which writes to the plugin's log.

import { format, inspect } from "../node/internal/inspect.js";
import { log } from "../sdk/log.js";

/** @type {Map<string, number>} */
const counts = new Map();
/** @type {Map<string, number>} */
const starts = new Map();
let indent = "";

/** @param {"info" | "warning" | "error"} level */
function writer(level) {
  return (/** @type {unknown[]} */ ...values) =>
    log(format(...values).replace(/^/gm, indent), level);
}

const [info, warn, error] = [writer("info"), writer("warning"), writer("error")];

/** @param {unknown[]} label */
function group(...label) {
  if (label.length > 0) info(...label);
  indent += "  ";
}

function timeLog(label = "default") {
  const start = starts.get(label);
  if (start === undefined) warn("console.time(%j) has not been called", label);
  else info("%s: %sms", label, (performance.now() - start).toFixed(3));
}

export const console = {
  log: info,
  info,
  debug: info,
  table: info,
  warn,
  error,
  dir: (/** @type {unknown} */ value, options = {}) => info(inspect(value, options)),
  trace: (/** @type {unknown[]} */ ...values) =>
    error(`Trace: ${format(...values)}\n${new Error().stack}`),
  assert(/** @type {unknown} */ holds, /** @type {unknown[]} */ ...values) {
    if (!holds)
      warn(values.length > 0 ? `Assertion failed: ${format(...values)}` : "Assertion failed");
  },
  count(label = "default") {
    counts.set(label, (counts.get(label) ?? 0) + 1);
    info("%s: %d", label, counts.get(label));
  },
  countReset: (label = "default") => void counts.delete(label),
  group,
  groupCollapsed: group,
  groupEnd() {
    indent = indent.slice(2);
  },
  time: (label = "default") => void starts.set(label, performance.now()),
  timeLog,
  timeEnd(label = "default") {
    timeLog(label);
    starts.delete(label);
  },
};
