import { write } from "sideroom:plugin/log@0.1.1";

/**
 * Adds a line to the plugin's log, which `console` also writes to.
 * @param {string} text
 * @param {import("sideroom:plugin/types@0.1.1").Level} [level]
 */
export function log(text, level = "info") {
  write(level, text);
}
