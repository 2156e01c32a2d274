// Which files a path means.

/** @import { Volume } from "./volume.d.ts" */

import * as script from "sideroom:plugin/script@0.1.1";
import { Denied } from "../../../sdk/failure.js";
import { resolve } from "../../path.js";
import { codec } from "../encodings.js";
import { asSystemCall, codedError, wrongType } from "../errors.js";
import {
  callIfAny,
  inWorkspace,
  isOfSettings,
  isWithin,
  NO_WORKSPACE,
  PACKED,
  TEMPORARY,
} from "../places.js";
import { isNamedByUser } from "../variables.js";
import { storedFiles } from "./stored.js";
import { grantedFiles, userFiles } from "./user.js";

/** @param {string} reason */
function unwritable(reason) {
  const refuse = () => {
    throw new Denied(reason);
  };
  return { write: refuse, makeFolder: refuse, remove: refuse };
}

/** @param {string} path */
const inScript = (path) => path.slice(PACKED.length + 1);

/** @type {Volume} */
const packedFiles = {
  ...unwritable("a script cannot change its own files; write in a hidden folder of os.homedir()"),
  stat(path) {
    const isFolder = path === PACKED || script.isFolder(inScript(path));
    if (isFolder === undefined) return undefined;
    return { isFolder, size: isFolder ? 0 : (this.read(path)?.length ?? 0), modifiedMs: 0 };
  },
  read: (path) => script.read(inScript(path)),
  list(path) {
    if (!this.stat(path)?.isFolder) return undefined;
    const names = script.listFolder(inScript(path));
    return names.map((name) => ({ name: name.replace("/", ""), isFolder: name.endsWith("/") }));
  },
};

/**
 * The script's own settings, over those of the user's that its manifest lets it read.
 * @type {Volume}
 */
const settingsFiles = {
  ...storedFiles,
  stat: (path) => storedFiles.stat(path) ?? grantedFiles.stat(path),
  read: (path) => storedFiles.read(path) ?? grantedFiles.read(path),
  list: (path) => storedFiles.list(path) ?? grantedFiles.list(path),
};

/** @type {Volume} */
const noFiles = {
  ...unwritable("there is no such place at the top level, or without a session; do this in a hook"),
  stat: (path) =>
    isWithin(NO_WORKSPACE, path) ? { isFolder: true, size: 0, modifiedMs: 0 } : undefined,
  read: () => undefined,
  list: (path) => (path === NO_WORKSPACE ? [] : undefined),
};

/** @param {string} path */
function volumeOf(path) {
  const call = callIfAny();
  // A container may well have the user's project in /plugin.
  const isUsers =
    call?.workspace !== undefined && call.workspace !== "/" && isWithin(path, call.workspace);
  if (isOfSettings(path) && !isNamedByUser(path)) return settingsFiles;
  if (isUsers) return userFiles;
  if (isWithin(path, PACKED)) return packedFiles;
  if (isWithin(path, TEMPORARY)) return storedFiles;
  return call && !isWithin(path, "/sandbox") ? userFiles : noFiles;
}

/**
 * A path as text, from any of the forms that Node takes.
 * @param {unknown} path
 * @returns {string}
 */
export function spelled(path) {
  if (typeof path === "string") {
    if (!path.includes("\0")) return path;
    throw codedError("ERR_INVALID_ARG_VALUE", "A path must have no null bytes");
  }
  if (path instanceof Uint8Array) return spelled(codec().toText(path));
  if (path instanceof URL && path.protocol === "file:") {
    return spelled(decodeURIComponent(path.pathname));
  }
  throw wrongType("path", "string, Buffer or file URL", path);
}

/** @param {unknown} path */
export function absolute(path) {
  return inWorkspace(resolve(spelled(path)));
}

/**
 * Does something with a file, and gives refusals Node's codes.
 * @template T
 * @param {string} syscall
 * @param {unknown} path
 * @param {(volume: Volume, whole: string) => T} act
 */
export function at(syscall, path, act) {
  const whole = absolute(path);
  const volume = path === "" ? { ...noFiles, stat: () => undefined } : volumeOf(whole);
  return asSystemCall(syscall, spelled(path), () => act(volume, whole));
}
