// Speaks to the page and the terminal.

import * as host from "sideroom:plugin/ui@0.1.1";
import { refusable } from "./failure.js";
import { toJson } from "./json.js";

/**
 * Sends a frame on the event stream.
 * @param {string} kind One that plugin.toml claims under `frames`.
 * @param {unknown} data
 */
export function sendFrame(kind, data) {
  refusable(() => host.sendFrame(kind, toJson(data)));
}

/** Has the plugin's views rendered again. */
export function invalidate() {
  host.invalidate();
}

/**
 * Brings one of the plugin's panels forward in the calling session.
 * @param {string} panel
 * @param {string} [state]
 */
export function showPanel(panel, state) {
  host.showPanel(panel, state);
}

/**
 * Takes the user to another session. Works only in a call that they caused.
 * @param {string} id
 */
export function openSession(id) {
  refusable(() => host.openSession(id));
}

/**
 * Waits for a yes or no. With nobody to ask, it is no. A hook or `render` cannot ask.
 * @param {string} question
 * @returns {boolean}
 */
export function confirm(question) {
  return refusable(() => host.confirm(question));
}

/**
 * Like `confirm`, for one of the choices.
 * @param {string} question
 * @param {string[]} choices
 * @returns {string | undefined}
 */
export function choose(question, choices) {
  return refusable(() => host.choose(question, choices));
}

/**
 * Like `confirm`, for a line of text.
 * @param {string} question
 * @returns {string | undefined}
 */
export function input(question) {
  return refusable(() => host.input(question));
}
