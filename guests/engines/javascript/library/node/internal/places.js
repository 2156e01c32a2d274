// The folders that a script is told of.

import { homeFolder } from "sideroom:plugin/script@0.1.1";
import { currentCall } from "../../sdk/calls.js";

/** The user's own, so that a guard which compares paths with it protects the real files. */
export const HOME = homeFolder() ?? "/sandbox/home";
export const AGENT_DIR = `${HOME}/.pi/agent`;
/** Made up. Its files are in the plugin's storage for the session. */
export const TEMPORARY = "/sandbox/tmp";
/** The script's own packed files. */
export const PACKED = "/plugin";
/** An empty folder, which stands for the workspace at the top level and in a call for no session. */
export const NO_WORKSPACE = "/sandbox/workspace";

/** All that `process.env` starts with. A program gets the real ones from the host instead. */
export const MADE_UP_VARIABLES = { HOME, TMPDIR: TEMPORARY };

/** `undefined` at the top level. */
export function callIfAny() {
  try {
    return currentCall();
  } catch {
    return undefined;
  }
}

export function cwd() {
  return callIfAny()?.workspace ?? NO_WORKSPACE;
}

/**
 * Whether `path` is `folder` or lies beneath it. Both are absolute and normal.
 * @param {string} path
 * @param {string} folder
 */
export function isWithin(path, folder) {
  return folder === "/" || path === folder || path.startsWith(`${folder}/`);
}

/**
 * Whether a path is in a hidden entry of the home folder, where programs keep their settings. What a
 * script writes there goes into its storage.
 * @param {string} path
 */
export function isOfSettings(path) {
  const workspace = callIfAny()?.workspace;
  const isWorkedOn = workspace !== undefined && workspace !== HOME && isWithin(path, workspace);
  return path.startsWith(`${HOME === "/" ? "" : HOME}/.`) && !isWorkedOn;
}

/**
 * A path that was made from the folder of the top level means the workspace, once there is one.
 * @param {string} path
 */
export function inWorkspace(path) {
  return isWithin(path, NO_WORKSPACE) ? cwd() + path.slice(NO_WORKSPACE.length) : path;
}
