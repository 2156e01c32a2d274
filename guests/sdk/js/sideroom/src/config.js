import { get } from "sideroom:plugin/config@0.1.1";
import { refusable } from "./failure.js";
import { fromJson } from "./json.js";

/**
 * A setting that plugin.toml declares: the user's value, which has the type of the default.
 * @param {string} key
 */
export function setting(key) {
  return fromJson(refusable(() => get(key)));
}
