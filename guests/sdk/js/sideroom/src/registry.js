// The functions that the plugin has registered, and whether its manifest claims the same.

import { NotFound } from "./failure.js";

/** @typedef {(...parameters: any[]) => any} Handler */

/** @type {Record<string, Map<string, Handler>>} */
const handlers = {};

/**
 * @param {string} hook
 * @param {string | string[]} names
 * @param {Handler} handler
 */
export function add(hook, names, handler) {
  if (typeof handler !== "function") throw new TypeError(`${hook}() needs a function`);
  handlers[hook] ??= new Map();
  for (const name of [names].flat()) {
    if (handlers[hook].has(name)) throw new Error(`${spell(hook, name)} is there twice; keep one`);
    handlers[hook].set(name, handler);
  }
}

/**
 * @param {string} hook
 * @param {string} [name]
 * @param {string} [fallback]
 */
export function find(hook, name = "", fallback = name) {
  const handler = handlers[hook]?.get(name) ?? handlers[hook]?.get(fallback);
  if (!handler) throw new NotFound(`this plugin has no ${spell(hook, name)}`);
  return handler;
}

/**
 * Without this, a guard that the manifest forgot would never run, and nobody would know.
 * @param {Record<string, any>} manifest
 */
export function checkClaims(manifest) {
  /** @param {string} permission */
  const granted = (permission) => (manifest.permissions?.includes(permission) ? [""] : []);
  /** @param {{ name: string }[]} [tables] */
  const named = (tables) => tables?.map((table) => table.name);
  /** @type {[string, string, string[] | undefined][]} */
  const claims = [
    ["tool", "`tools`", manifest.tools],
    ["command", "`[[commands]]`", named(manifest.commands)],
    ["remote", "`[[remotes]]`", named(manifest.remotes)],
    ["beforeTool", "`before-tool`", manifest["before-tool"]],
    ["afterTool", "`after-tool`", manifest["after-tool"]],
    ["onEvent", "`events`", manifest.events],
    ["render", "`views`", manifest.views],
    ["modelProvider", "`models`", manifest.models?.length ? [""] : []],
    ["promptSections", "the permission `prompt`", granted("prompt")],
    ["roots", "the permission `roots`", granted("roots")],
    ["compactor", "the permission `compaction`", granted("compaction")],
  ];
  const faults = claims.flatMap(([hook, claim, claimed = []]) => {
    const written = [...(handlers[hook]?.keys() ?? [])];
    const unclaimed = written.filter((name) => !claimed.includes(name));
    const unwritten = claimed.filter((name) => !written.includes(name));
    return [
      ...unclaimed.map(
        (it) => `plugin.js has ${spell(hook, it)}; claim it by ${claim} in plugin.toml`,
      ),
      ...unwritten.map(
        (it) => `plugin.toml has ${claim}; write ${spell(hook, it)}, or remove that claim`,
      ),
    ];
  });
  if (faults.length > 0) throw new Error(faults.join("\n"));
}

/**
 * @param {string} hook
 * @param {string} name
 */
function spell(hook, name) {
  return name ? `${hook}("${name}")` : `${hook}()`;
}
