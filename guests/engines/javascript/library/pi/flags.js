// The extension's flags, which are the plugin's settings.

import { callIfAny } from "../node/internal/places.js";
import { setting } from "../sdk/config.js";
import { imply } from "../sdk/manifest.js";
import { extension } from "./extension.js";

export function claimFlags() {
  for (const [name, { type, description, default: given }] of extension.flags) {
    const fallback = given ?? (type === "boolean" ? false : "");
    imply({ settings: { [name]: { default: fallback, description: description ?? name } } });
  }
}

/** @param {string} name */
export function getFlag(name) {
  const flag = extension.flags.get(name);
  if (!flag || !callIfAny()) return flag?.default;
  const value = setting(name);
  return value === "" ? flag.default : value;
}
