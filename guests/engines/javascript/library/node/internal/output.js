// Where process.stdout and process.stderr lead.

import { log } from "../../sdk/log.js";

/** @type {((text: string) => unknown) | undefined} */
let takeOutput;

/**
 * Gives `handler` each text that is written to process.stdout, in place of the plugin's log.
 * @param {(text: string) => unknown} handler Returns `false` to have the text logged after all.
 */
export function onOutput(handler) {
  takeOutput = handler;
}

/** @param {string} text */
export function writeOutput(text) {
  if (!takeOutput || takeOutput(text) === false) log(text.replace(/\n$/, ""));
}

/** @param {string} text */
export function writeError(text) {
  log(text.replace(/\n$/, ""), "error");
}
