// pi's built-in tools. Each runs as Sideroom's own, unless it is given operations to run on.

import { load } from "sideroom:engine";
import { inWorkspace } from "../../../node/internal/places.js";
import { callBuiltIn } from "../../bridge.js";
import { Type } from "../typebox/type.js";

/** @type {any} */
const { Array: list, Object: object, Optional: optional } = Type;
const text = (/** @type {string} */ description) => ({ type: "string", description });
const count = (/** @type {string} */ description) => optional({ type: "number", description });
const flag = (/** @type {string} */ description) => optional({ type: "boolean", description });
const path = text("The file, absolute or from the working folder");
const folder = optional(text("Where to look. By default, the working folder"));
const limit = count("The most results to give");

/** @param {string} word */
const quote = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/**
 * Sideroom's shell takes only a command, so a hook's folder and variables become part of that.
 * @type {(input: any, cwd: string, options: any) => any}
 */
function withSpawnHook(input, cwd, { commandPrefix, spawnHook }) {
  const command = commandPrefix ? `${commandPrefix}\n${input.command}` : input.command;
  if (!spawnHook) return { ...input, command };
  const usual = { ...process.env };
  const spawn = spawnHook({ command, cwd, env: { ...usual } });
  const names = Object.keys({ ...usual, ...spawn.env });
  const steps = names
    .filter((name) => spawn.env[name] !== usual[name])
    .map((name) => {
      const value = spawn.env[name];
      return value === undefined ? `unset ${quote(name)}` : `export ${quote(`${name}=${value}`)}`;
    });
  if (spawn.cwd !== cwd) steps.push(`cd ${quote(inWorkspace(spawn.cwd))} || exit`);
  return { ...input, command: [...steps, spawn.command].join("\n") };
}

/**
 * @param {string} name
 * @param {string} description
 * @param {Record<string, unknown>} properties
 */
function factory(name, description, properties) {
  return (/** @type {string} */ cwd, /** @type {any} */ options = {}) => {
    /** @type {(id: string, input: any, signal?: AbortSignal) => Promise<any>} */
    const execute = async (_id, given, signal) => {
      const input = name === "bash" ? withSpawnHook(given, cwd, options) : given;
      if (!options.operations) return callBuiltIn(name, input);
      const run = load("/library/pi/packages/agent/operations.js")[name];
      return run(input, { cwd, signal, operations: options.operations });
    };
    return { name, label: name, description, parameters: object(properties), execute };
  };
}

export const createReadTool = factory("read", "Gives the text of a file.", {
  path,
  offset: count("The first line, counted from 1"),
  limit: count("The most lines to give"),
});
export const createBashTool = factory("bash", "Runs a shell command, and gives its output.", {
  command: text("The command"),
  timeout: count("Seconds until it is stopped"),
});
export const createEditTool = factory("edit", "Replaces passages of a file.", {
  path,
  edits: list(
    object({ oldText: text("A passage that occurs once"), newText: text("What replaces it") }),
  ),
});
export const createWriteTool = factory("write", "Writes a whole file, and makes its folders.", {
  path,
  content: text("The file's new text"),
});
export const createFindTool = factory("find", "Lists the files whose paths match a glob.", {
  pattern: text("A glob, such as **/*.rs"),
  path: folder,
  limit,
});
export const createGrepTool = factory("grep", "Finds the lines of files that match a pattern.", {
  pattern: text("A regular expression"),
  path: folder,
  glob: optional(text("Only the files that match this")),
  ignoreCase: flag("Capitals do not matter"),
  literal: flag("The pattern is plain text"),
  context: count("Lines to give around each match"),
  limit,
});
export const createLsTool = factory("ls", "Lists what a folder holds.", { path: folder, limit });

/** @param {Record<string, ReturnType<typeof factory>>} factories */
const several =
  (factories) =>
  (/** @type {string} */ cwd, /** @type {any} */ options = {}) =>
    Object.entries(factories).map(([name, create]) => create(cwd, options[name]));

export const createCodingTools = several({
  read: createReadTool,
  bash: createBashTool,
  edit: createEditTool,
  write: createWriteTool,
});
export const createReadOnlyTools = several({
  read: createReadTool,
  grep: createGrepTool,
  find: createFindTool,
  ls: createLsTool,
});
