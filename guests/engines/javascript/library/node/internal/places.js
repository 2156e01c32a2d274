// The folders that a script is told of. Only the workspace is the user's.

import { currentCall } from "../../sdk/calls.js";

/** Made up. Its files are in the plugin's storage, so settings last without the user's home. */
export const HOME = "/sandbox/home";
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
 * A path that was made from the folder of the top level means the workspace, once there is one.
 * @param {string} path
 */
export function inWorkspace(path) {
  return isWithin(path, NO_WORKSPACE) ? cwd() + path.slice(NO_WORKSPACE.length) : path;
}
