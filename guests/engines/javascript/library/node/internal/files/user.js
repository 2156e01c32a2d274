// The user's files, each use of which needs a grant.

/** @import { Volume } from "./volume.d.ts" */

import { Denied, Failure, Invalid, NotFound } from "../../../sdk/failure.js";
import * as files from "../../../sdk/files.js";
import { Scope, Stored } from "../../../sdk/storage.js";
import { need, wasAllowed } from "../grants.js";
import { callIfAny, cwd, isWithin } from "../places.js";

/**
 * The folders outside the workspace that have been granted whole, so that their files are not
 * asked for one by one.
 * @type {Stored<string[]>}
 */
const listedFolders = new Stored(Scope.session(), "/sandbox/listed-folders", []);

/** @type {Set<string>} */
const watched = new Set();

/** @param {string} path */
function literally(path) {
  return path.replace(/[*?[\]{}]/g, "[$&]").replaceAll("\\", "\\\\");
}

/**
 * The narrowest glob that is worth a question.
 * @param {"read" | "write"} use
 * @param {string} path
 * @param {boolean} isFolder
 */
function globFor(use, path, isFolder) {
  if (isWithin(path, cwd())) return "**";
  const listed = listedFolders.get().find((it) => use === "read" && isWithin(path, it));
  if (listed) return `${literally(listed)}/**`;
  // Above the workspace, `**` would ask for all that the user has.
  return isFolder && !isWithin(cwd(), path) ? `${literally(path)}/**` : literally(path);
}

/** @type {(use: "read" | "write", path: string, isFolder: boolean) => void} */
function obtain(use, path, isFolder) {
  // With no session, nobody can be asked.
  if (!callIfAny()?.sessionId) return;
  const glob = globFor(use, path, isFolder);
  if (!need(`${use}:${glob}`)) return;
  if (use === "read" && glob === `${literally(path)}/**`) {
    listedFolders.update((all) => (all.includes(path) ? all : [...all, path]));
  }
}

/**
 * Whether the user has allowed this already. Each denied try would be a line in the log.
 * @type {(use: "read" | "write", path: string) => boolean}
 */
function isHeld(use, path) {
  return wasAllowed(`${use}:${isWithin(path, cwd()) ? "**" : literally(path)}`);
}

/**
 * Asks only if the manifest does not allow it already.
 * @template T
 * @param {"read" | "write"} use
 * @param {string} path
 * @param {() => T} act
 */
function granted(use, path, act, isFolder = false) {
  const [result] = isHeld(use, path) ? [] : (unless(() => [{ value: act() }], Denied) ?? []);
  if (result) return result.value;
  obtain(use, path, isFolder);
  return act();
}

/**
 * Scripts look for .git or package.json in each folder above the workspace, which would be a
 * question for each.
 * @param {string} path
 */
function isSearchUpwards(path) {
  if (watched.has(path)) return false;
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

/** @param {{ isFolder: boolean, bytes: bigint, modified: bigint }} info */
function asStat({ isFolder, bytes, modified }) {
  return { isFolder, size: Number(bytes), modifiedMs: Number(modified) / 1e6 };
}

/**
 * What may be read with no question. All else is absent.
 * @type {Pick<Volume, "stat" | "read" | "list">}
 */
export const grantedFiles = {
  stat(path) {
    const info = unless(() => files.stat(path), Failure);
    return info && asStat(info);
  },
  read: (path) => unless(() => files.read(path), Failure),
  list: (path) => unless(() => files.listFolder(path), Failure),
};

/** @type {Volume} */
export const userFiles = {
  stat(path) {
    if (isWithin(cwd(), path)) return { isFolder: true, size: 0, modifiedMs: 0 };
    const look = () => files.stat(path);
    const info = isSearchUpwards(path) ? unless(look, Denied) : granted("read", path, look);
    return info && asStat(info);
  },

  watch: (path) => void watched.add(path),

  read: (path) => granted("read", path, () => unless(() => files.read(path), NotFound, Invalid)),

  list(path) {
    // Of a folder that a glob only leads through, the host would list a part and deny nothing.
    const isCovered = !isHeld("read", path) && unless(() => [files.stat(path)], Denied);
    if (!isCovered) obtain("read", path, true);
    return unless(() => files.listFolder(path), NotFound, Invalid);
  },

  write: (path, content) => granted("write", path, () => files.write(path, content)),

  makeFolder(path) {
    // The host makes a folder only on the way to a file.
    const passing = `${path}/.sideroom-new-folder`;
    granted("write", path, () => files.write(passing, ""), true);
    files.remove(passing);
  },

  remove: (path) => granted("write", path, () => files.remove(path)),
};
