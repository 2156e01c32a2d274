// Looks at, makes, moves and removes files and folders.

import { randomBytes } from "sideroom:engine";
import { refusal } from "../../../engine/unsupported.js";
import { dirname, join } from "../../path.js";
import { codedError, systemError } from "../errors.js";
import { isWithin } from "../places.js";
import { copyFileSync } from "./contents.js";
import { opened } from "./descriptors.js";
import { Dirent, Stats } from "./stats.js";
import { absolute, at, spelled } from "./volumes.js";

/** @type {(syscall: string, path: unknown) => import("./volume.d.ts").Info | undefined} */
const look = (syscall, path) => at(syscall, path, (volume, whole) => volume.stat(whole));

/**
 * @param {string} syscall
 * @param {unknown} path
 */
function existing(syscall, path) {
  const info = look(syscall, path);
  if (!info) throw systemError("ENOENT", syscall, spelled(path));
  return info;
}

/** @type {(path: unknown, options?: { throwIfNoEntry?: boolean }) => Stats | undefined} */
export function statSync(path, options) {
  const info = options?.throwIfNoEntry === false ? look("stat", path) : existing("stat", path);
  return info && new Stats(info);
}
export { statSync as lstatSync };

/** @param {unknown} path */
export function existsSync(path) {
  try {
    return look("stat", path) !== undefined;
  } catch {
    // As in Node, a file that may not be looked at is not there.
    return false;
  }
}

/** @param {unknown} path */
export function accessSync(path) {
  existing("access", path);
}

/**
 * The host does not tell where a link leads. It checks that place against the grants at each use.
 * @param {unknown} path
 */
export function realpathSync(path) {
  existing("realpath", path);
  return absolute(path);
}
realpathSync.native = realpathSync;

/** @param {unknown} path */
export function readlinkSync(path) {
  existing("readlink", path);
  throw systemError("EINVAL", "readlink", spelled(path));
}

/**
 * Only the plugin sees a file in its storage, which is what a mode is set for there.
 * @param {unknown} path
 */
export function chmodSync(path) {
  existing("chmod", path);
  if (!isWithin(absolute(path), "/sandbox")) throw refusal("fs.chmod of the user's files");
}

/** @param {number} descriptor */
export function fchmodSync(descriptor) {
  chmodSync(opened(descriptor, "fchmod").path);
}

/**
 * @param {unknown} path
 * @returns {Dirent[]}
 */
function entriesOf(path) {
  const entries = at("scandir", path, (volume, whole) => volume.list(whole));
  if (entries) return entries.map((it) => new Dirent(it, spelled(path)));
  throw systemError(look("scandir", path) ? "ENOTDIR" : "ENOENT", "scandir", spelled(path));
}

/** @type {(path: unknown, options?: { withFileTypes?: boolean, recursive?: boolean }) => any[]} */
export function readdirSync(path, options) {
  const found = entriesOf(path).map((entry) => ({ entry, name: entry.name }));
  // The loop also visits what it adds.
  for (const { entry, name } of options?.recursive ? found : []) {
    if (!entry.isDirectory()) continue;
    for (const inner of entriesOf(join(entry.parentPath, entry.name))) {
      found.push({ entry: inner, name: join(name, inner.name) });
    }
  }
  return found.map((it) => (options?.withFileTypes ? it.entry : it.name));
}

/** @type {(path: unknown, options?: { recursive?: boolean }) => string | undefined} */
export function mkdirSync(path, options) {
  const isRecursive = Boolean(options?.recursive);
  // A plugin that may only write can make folders too.
  const old = existsSync(path) ? existing("mkdir", path) : undefined;
  if (old?.isFolder && isRecursive) return undefined;
  if (old) throw systemError("EEXIST", "mkdir", spelled(path));
  if (!isRecursive && !look("mkdir", dirname(absolute(path)))) {
    throw systemError("ENOENT", "mkdir", spelled(path));
  }
  at("mkdir", path, (volume, whole) => volume.makeFolder(whole));
  return isRecursive ? absolute(path) : undefined;
}

/** @param {string} prefix */
export function mkdtempSync(prefix) {
  const path = prefix + randomBytes(3).toHex();
  mkdirSync(path);
  return path;
}

/** @param {unknown} path */
export function unlinkSync(path) {
  if (existing("unlink", path).isFolder) throw systemError("EISDIR", "unlink", spelled(path));
  at("unlink", path, (volume, whole) => volume.remove(whole));
}

/** @type {(path: unknown, options?: { recursive?: boolean }) => void} */
export function rmdirSync(path, options) {
  const entries = entriesOf(path);
  if (entries.length > 0 && !options?.recursive)
    throw systemError("ENOTEMPTY", "rmdir", spelled(path));
  for (const { name } of entries) rmSync(join(spelled(path), name), options);
  at("rmdir", path, (volume, whole) => volume.remove(whole));
}

/** @type {(path: unknown, options?: { recursive?: boolean, force?: boolean }) => void} */
export function rmSync(path, { recursive, force } = {}) {
  const info = force ? look("lstat", path) : existing("lstat", path);
  if (!info) return;
  if (!info.isFolder) unlinkSync(path);
  else if (recursive) rmdirSync(path, { recursive });
  else throw codedError("ERR_FS_EISDIR", `Path is a directory: ${spelled(path)}`, Error);
}

/** @type {(from: unknown, to: unknown, options?: { recursive?: boolean, force?: boolean, filter?: (from: string, to: string) => boolean }) => void} */
export function cpSync(from, to, options = {}) {
  const [source, target] = [absolute(from), absolute(to)];
  if (options.filter?.(source, target) === false) return;
  if (isWithin(target, source)) throw systemError("EINVAL", "cp", target, "it lies in its source");
  if (!existing("lstat", from).isFolder) {
    if (options.force !== false || !existsSync(to)) copyFileSync(from, to);
    return;
  }
  if (!options.recursive)
    throw codedError("ERR_FS_EISDIR", `Path is a directory: ${source}`, Error);
  mkdirSync(to, { recursive: true });
  for (const { name } of entriesOf(from)) cpSync(join(source, name), join(target, name), options);
}

/**
 * A copy and a removal, so not atomic; the copy of one file is.
 * @type {(from: unknown, to: unknown) => void}
 */
export function renameSync(from, to) {
  const { isFolder } = existing("rename", from);
  if (absolute(from) === absolute(to)) return;
  if (isFolder && existsSync(to) && entriesOf(to).length > 0) {
    throw systemError("ENOTEMPTY", "rename", spelled(from));
  }
  cpSync(from, to, { recursive: true });
  rmSync(from, { recursive: true });
}
