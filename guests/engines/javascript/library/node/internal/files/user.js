// The user's files, each use of which needs a grant.

/** @import { Volume } from "./volume.d.ts" */

import { Denied, Invalid, NotFound } from "../../../sdk/failure.js";
import * as files from "../../../sdk/files.js";
import { need } from "../grants.js";
import { cwd, isWithin } from "../places.js";

/**
 * The folders outside the workspace that have been granted whole, so that their files are not
 * asked for one by one.
 * @type {Set<string>}
 */
const listedFolders = new Set();

/** @param {string} path */
function literally(path) {
  return path.replace(/[*?[\]{}]/g, "[$&]").replaceAll("\\", "\\\\");
}

/**
 * @param {"read" | "write"} use
 * @param {string} path
 */
function obtain(use, path, isFolder = false) {
  if (isWithin(path, cwd())) return need(`${use}:**`);
  const known = [...listedFolders].find((it) => use === "read" && isWithin(path, it));
  const folder = known ?? (isFolder ? path : undefined);
  if (folder === undefined) return need(`${use}:${literally(path)}`);
  // Above the workspace, `**` would ask for all that the user has.
  if (isWithin(cwd(), folder)) return need(`${use}:${literally(folder)}`);
  need(`${use}:${literally(folder)}/**`);
  if (use === "read") listedFolders.add(folder);
}

/**
 * Scripts look for .git or package.json in each folder above the workspace, which would be a
 * question for each.
 * @param {string} path
 */
function isSearchUpwards(path) {
  const [, folder] = /^(.*)\/(?:\.[^/]+(?:\/.*)?|[^/]+\.[^/]+)$/.exec(path) ?? [];
  return folder !== undefined && !isWithin(path, cwd()) && isWithin(cwd(), folder || "/");
}

/**
 * @template T
 * @param {() => T} look
 * @param {(new (message: string) => Error)[]} absences
 */
function unless(look, ...absences) {
  try {
    return look();
  } catch (error) {
    if (!absences.some((kind) => error instanceof kind)) throw error;
  }
}

/** @type {Volume} */
export const userFiles = {
  stat(path) {
    if (isWithin(cwd(), path)) return { isFolder: true, size: 0, modifiedMs: 0 };
    const isUnasked = isSearchUpwards(path);
    if (!isUnasked) obtain("read", path);
    const info = isUnasked ? unless(() => files.stat(path), Denied) : files.stat(path);
    if (!info) return undefined;
    const modifiedMs = Number(info.modified) / 1e6;
    return { isFolder: info.isFolder, size: Number(info.bytes), modifiedMs };
  },

  read(path) {
    obtain("read", path);
    return unless(() => files.read(path), NotFound, Invalid);
  },

  list(path) {
    obtain("read", path, true);
    return unless(() => files.listFolder(path), NotFound, Invalid);
  },

  write(path, content) {
    obtain("write", path);
    files.write(path, content);
  },

  makeFolder(path) {
    obtain("write", path, true);
    // The host makes a folder only on the way to a file.
    const passing = `${path}/.sideroom-new-folder`;
    files.write(passing, "");
    files.remove(passing);
  },

  remove(path) {
    obtain("write", path);
    files.remove(path);
  },
};
