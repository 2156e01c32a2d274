// The extension's slash commands.

import { load } from "sideroom:engine";
import { refusal } from "../engine/unsupported.js";
import { need } from "../node/internal/grants.js";
import { NotFound } from "../sdk/failure.js";
import { commandList, commandRunner } from "../sdk/generated/api.js";
import { allCommands } from "../sdk/generated/command-catalog.js";
import { command } from "../sdk/hooks.js";
import { imply } from "../sdk/manifest.js";
import { registered } from "../sdk/registry.js";
import { afterStart, detachable, enter, inCall } from "./calls.js";
import { createCommandContext } from "./context.js";
import { extension } from "./extension.js";
import { countUses, listensTo } from "./source.js";

/** What a manifest takes as a command's name. An added command's is freer. */
const CLAIMABLE = /^[a-z][a-z0-9-]{0,63}$/;

export function claimCommands() {
  const { commands } = extension;
  for (const [name, { description }] of commands) {
    if (CLAIMABLE.test(name)) command(name, { description, run: (rest) => run(name, rest) });
  }
  const claimed = registered("command");
  const discovers = listensTo("resources_discover");
  if (discovers) {
    imply({ permissions: ["sessions"] });
    afterStart(() => load("/library/pi/resources.js").discover());
  }
  const mayAdd = countUses("registerCommand") > commands.size || claimed.length < commands.size;
  if (!mayAdd && !discovers) return;
  commandRunner(run);
  commandList(() =>
    inCall(() => {
      const added = [...commands].filter(([name]) => !claimed.includes(name));
      return added.map(([name, { description }]) => ({ name, description }));
    }),
  );
}

/**
 * @param {string} name
 * @param {{ description?: string, handler: import("./extension.js").Handler }} definition
 */
export function registerCommand(name, definition) {
  const isOffered = registered("commandList").length > 0 || extension.commands.has(name);
  if (extension.isAdopted && !isOffered) {
    throw refusal(`Adding /${name} after the extension's start`);
  }
  extension.commands.set(name, definition);
}

/**
 * @param {string} name
 * @param {string} rest
 */
function run(name, rest) {
  return enter(async () => {
    const definition = extension.commands.get(name);
    if (!definition) throw new NotFound(`the extension has no /${name} now`);
    await detachable(`/${name}`, () => definition.handler(rest, createCommandContext()));
    return "";
  });
}

/** As in pi, the host's own commands are left out. */
export function getCommands() {
  need("list-commands");
  return allCommands().flatMap(({ name, description, plugin }) => {
    if (!plugin) return [];
    const path = extension.commands.has(name) ? extension.entry : plugin;
    const sourceInfo = { path, source: plugin, scope: "user", origin: "top-level" };
    return [{ name, description, source: "extension", sourceInfo }];
  });
}
