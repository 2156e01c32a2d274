// The globals that a script expects beside the language's own.

import { write } from "sideroom:plugin/log@0.1.1";
import { addTimer, removeTimer } from "../engine/loop.js";

Object.assign(globalThis, {
  console: { log: (/** @type {unknown[]} */ ...values) => write("info", values.join(" ")) },
  setTimeout: (/** @type {() => void} */ run, ms = 0) => addTimer(run, ms, false),
  clearTimeout: removeTimer,
});
