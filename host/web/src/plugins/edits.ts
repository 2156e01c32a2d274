import { type Signal, signal } from "@preact/signals";
import { type Identity, identityOf } from "../state/plugins";

const byPlugin = new Map<string, Signal<Map<string, string>>>();

/** What was typed into a plugin's settings and not saved, by key. It may hold a secret, so it is never stored. */
export function editsOf(plugin: Identity) {
  const edits = byPlugin.get(identityOf(plugin)) ?? signal(new Map<string, string>());
  byPlugin.set(identityOf(plugin), edits);
  return edits;
}
