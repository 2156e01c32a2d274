// node:fs/promises. Host calls block, so each function has done its work when it returns.

import { standIns } from "../internal/errors.js";
import * as contents from "../internal/files/contents.js";
import { constants } from "../internal/files/stats.js";
import * as tree from "../internal/files/tree.js";

/**
 * @template {unknown[]} Parameters
 * @template Result
 * @param {(...parameters: Parameters) => Result} act
 * @returns {(...parameters: Parameters) => Promise<Result>}
 */
function promised(act) {
  return async (...parameters) => act(...parameters);
}

export { constants };
export const access = promised(tree.accessSync);
export const appendFile = promised(contents.appendFileSync);
export const chmod = promised(tree.chmodSync);
export const copyFile = promised(contents.copyFileSync);
export const cp = promised(tree.cpSync);
export const lstat = promised(tree.lstatSync);
export const mkdir = promised(tree.mkdirSync);
export const mkdtemp = promised(tree.mkdtempSync);
export const readdir = promised(tree.readdirSync);
export const readFile = promised(contents.readFileSync);
export const readlink = promised(tree.readlinkSync);
export const realpath = promised(tree.realpathSync);
export const rename = promised(tree.renameSync);
export const rm = promised(tree.rmSync);
export const rmdir = promised(tree.rmdirSync);
export const stat = promised(tree.statSync);
export const truncate = promised(contents.truncateSync);
export const unlink = promised(tree.unlinkSync);
export const writeFile = promised(contents.writeFileSync);

/** @type {(path: unknown, flags?: string | number) => Promise<object>} */
export async function open(path, flags) {
  const fd = contents.openSync(path, flags);
  /** @param {(descriptor: number, ...parameters: any[]) => unknown} act */
  const bound = (act) => promised(act.bind(undefined, fd));
  return {
    fd,
    appendFile: bound(contents.writeFileSync),
    close: bound(contents.closeSync),
    datasync: bound(contents.fsyncSync),
    readFile: bound(contents.readFileSync),
    stat: bound(contents.fstatSync),
    sync: bound(contents.fsyncSync),
    truncate: bound(contents.ftruncateSync),
    writeFile: bound(contents.writeFileSync),
    read: bound((_, buffer, ...span) => ({
      bytesRead: contents.readSync(fd, buffer, ...span),
      buffer,
    })),
    write: bound((_, buffer, ...span) => ({
      bytesWritten: contents.writeSync(fd, buffer, ...span),
      buffer,
    })),
  };
}

export default {
  ...standIns("fs.promises", "chown glob link opendir symlink utimes watch"),
  ...{ access, appendFile, chmod, constants, copyFile, cp, lstat, mkdir, mkdtemp, open, readdir },
  ...{ readFile, readlink, realpath, rename, rm, rmdir, stat, truncate, unlink, writeFile },
};
