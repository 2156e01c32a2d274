// Write a Sideroom plugin: register functions in a script, and run `sideroom --plugin FILE`.
//
//     import { command } from "sideroom";
//
//     command("greet", (name) => `Hello, ${name}!`);

export { currentCall } from "./calls.js";
export { setting } from "./config.js";
export * as exec from "./exec.js";
export {
  Conflict,
  Denied,
  Failure,
  Invalid,
  NotFound,
  TimedOut,
  TooLarge,
  TooMany,
} from "./failure.js";
export * as files from "./files.js";
export * from "./generated/api.js";
export {
  action,
  afterTool,
  beforeTool,
  command,
  modelProvider,
  onEvent,
  remote,
  render,
  tool,
} from "./hooks.js";
export * as http from "./http.js";
export * as journal from "./journal.js";
export { log } from "./log.js";
export { manifest } from "./manifest.js";
export * as model from "./model.js";
export * as notices from "./notices.js";
export * as sessions from "./sessions.js";
export { Scope, Stored } from "./storage.js";
export * as timers from "./timers.js";
export * as tools from "./tools.js";
export * as ui from "./ui.js";
export * as view from "./view.js";

/** @typedef {import("./hooks.js").Amendment} Amendment */
/** @typedef {import("./events.js").Events} Events */
/** @typedef {import("./messages.js").Message} Message */
/** @typedef {import("./messages.js").Part} Part */
/** @typedef {import("./hooks.js").Verdict} Verdict */
