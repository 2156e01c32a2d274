// node:fs.

import { load } from "sideroom:engine";
import promises from "./fs/promises.js";
import { standIns, wrongType } from "./internal/errors.js";
import * as contents from "./internal/files/contents.js";
import { constants, Dirent, Stats } from "./internal/files/stats.js";
import * as tree from "./internal/files/tree.js";

export * from "./internal/files/contents.js";
export * from "./internal/files/tree.js";
export { constants, Dirent, promises, Stats };

/** @param {(...parameters: any[]) => unknown} act */
function withCallback(act) {
  return (/** @type {any[]} */ ...parameters) => {
    const callback = parameters.pop();
    if (typeof callback !== "function") throw wrongType("cb", "function", callback);
    try {
      const result = act(...parameters);
      queueMicrotask(() => callback(null, result));
    } catch (error) {
      queueMicrotask(() => callback(error));
    }
  };
}

/** @type {(module: string, name: string) => (...parameters: unknown[]) => any} */
function lazy(module, name) {
  return (...parameters) => load(`/library/node/internal/files/${module}.js`)[name](...parameters);
}

export const access = withCallback(tree.accessSync);
export const appendFile = withCallback(contents.appendFileSync);
export const chmod = withCallback(tree.chmodSync);
export const close = withCallback(contents.closeSync);
export const copyFile = withCallback(contents.copyFileSync);
export const cp = withCallback(tree.cpSync);
export const fstat = withCallback(contents.fstatSync);
export const fsync = withCallback(contents.fsyncSync);
export const lstat = withCallback(tree.lstatSync);
export const mkdir = withCallback(tree.mkdirSync);
export const mkdtemp = withCallback(tree.mkdtempSync);
export const open = withCallback(contents.openSync);
export const read = withCallback(contents.readSync);
export const readdir = withCallback(tree.readdirSync);
export const readFile = withCallback(contents.readFileSync);
export const readlink = withCallback(tree.readlinkSync);
export const realpath = withCallback(tree.realpathSync);
export const rename = withCallback(tree.renameSync);
export const rm = withCallback(tree.rmSync);
export const rmdir = withCallback(tree.rmdirSync);
export const stat = withCallback(tree.statSync);
export const truncate = withCallback(contents.truncateSync);
export const unlink = withCallback(tree.unlinkSync);
export const write = withCallback(contents.writeSync);
export const writeFile = withCallback(contents.writeFileSync);

export const createReadStream = lazy("streams", "createReadStream");
export const createWriteStream = lazy("streams", "createWriteStream");
export const unwatchFile = lazy("watch", "unwatchFile");
export const watch = lazy("watch", "watch");
export const watchFile = lazy("watch", "watchFile");

export default {
  ...standIns(
    "fs",
    "chownSync globSync linkSync opendirSync symlink symlinkSync utimes utimesSync",
  ),
  ...contents,
  ...tree,
  ...{ Dirent, Stats, access, appendFile, chmod, close, constants, copyFile, cp, createReadStream },
  ...{ createWriteStream, fstat, fsync, lstat, mkdir, mkdtemp, open, promises, read, readdir },
  ...{ readFile, readlink, realpath, rename, rm, rmdir, stat, truncate, unlink, unwatchFile },
  ...{ watch, watchFile, write, writeFile },
};
