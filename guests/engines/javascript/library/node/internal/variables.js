// process.env: made-up variables, and those that the user has given to this plugin.

import { setting } from "../../sdk/config.js";
import { Failure } from "../../sdk/failure.js";
import { callIfAny, isWithin, MADE_UP_VARIABLES } from "./places.js";

/** @type {Record<string, string | undefined>} */
const env = { ...MADE_UP_VARIABLES };
let isComplete = false;
/** @type {string[]} */
const givenValues = [];

/** With each `NAME=VALUE` in the setting `environment`, if the plugin has one. */
export function variables() {
  if (isComplete) return env;
  try {
    for (const line of [setting("environment")].flat()) {
      const [, name, value] = /^(\w+)=(.*)$/s.exec(line) ?? [];
      if (name) env[name] = value;
      if (value) givenValues.push(value);
    }
    isComplete = true;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    // The top level may have no settings yet.
    isComplete = callIfAny() !== undefined;
  }
  return env;
}

/**
 * Whether a path is in a folder that one of the user's variables names.
 * @param {string} path
 */
export function isNamedByUser(path) {
  variables();
  return givenValues.some((value) => isWithin(path, value));
}
