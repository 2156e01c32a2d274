// The home's hidden entries and the temporary folder, whose files are keys in the plugin's storage.
// A folder's key ends with a slash. A value is the time of the last change and then the content.

/** @import { Volume } from "./volume.d.ts" */

import { Failure, Invalid } from "../../../sdk/failure.js";
import { Scope } from "../../../sdk/storage.js";
import { joined, viewOf } from "../../../web/bytes.js";
import { AGENT_DIR, callIfAny, HOME, isWithin, TEMPORARY } from "../places.js";

const STAMP_BYTES = 8;

/**
 * What the top level has written, where nothing can be stored yet.
 * @type {Map<string, Uint8Array>}
 */
const early = new Map();

/**
 * The home folder may have another path on the next machine.
 * @param {string} path
 */
function keyOf(path) {
  return isWithin(path, TEMPORARY) ? path : `~${path.slice(HOME.length)}`;
}

/** @param {string} key */
function scopeOf(key) {
  if (!isWithin(key, TEMPORARY)) return Scope.everywhere();
  return callIfAny()?.sessionId ? Scope.session() : Scope.memory();
}

/**
 * @template T
 * @param {string} key
 * @param {(scope: Scope) => T} use
 * @returns {T | undefined} `undefined` if the top level has no storage.
 */
function inStorage(key, use) {
  if (!callIfAny()) {
    try {
      return use(scopeOf(key));
    } catch (error) {
      if (error instanceof Failure) return undefined;
      throw error;
    }
  }
  // Each new instance runs the top level again, and its defaults must not replace what was saved.
  for (const [name, value] of early) scopeOf(name).compareAndSwap(keyOf(name), undefined, value);
  early.clear();
  return use(scopeOf(key));
}

/** @param {string} key */
function get(key) {
  const stored = inStorage(key, (scope) => scope.get(keyOf(key)));
  return early.get(key) ?? stored;
}

/** @param {string} prefix */
function keys(prefix) {
  const stored = inStorage(prefix, (scope) => scope.keys(keyOf(prefix))) ?? [];
  const paths = stored.map((key) => key.replace(/^~/, () => HOME));
  return [...paths, ...early.keys(), `${AGENT_DIR}/`].filter((key) => key.startsWith(prefix));
}

/** @type {(key: string, content: Uint8Array | undefined) => void} */
function set(key, content) {
  const value = content && joined([viewOf(Float64Array.of(Date.now())), content]);
  if (callIfAny()) inStorage(key, (scope) => scope.set(keyOf(key), value));
  else if (value) early.set(key, value);
  else early.delete(key);
}

/** @param {string} path */
function isFolder(path) {
  return path === TEMPORARY || keys(`${path}/`).length > 0;
}

/** @type {Volume} */
export const storedFiles = {
  stat(path) {
    const file = get(path);
    if (!file && !isFolder(path)) return undefined;
    const stamp = (file ?? get(`${path}/`))?.slice(0, STAMP_BYTES);
    const [modifiedMs = 0] = stamp ? new Float64Array(stamp.buffer) : [];
    return { isFolder: !file, size: file ? file.length - STAMP_BYTES : 0, modifiedMs };
  },

  read: (path) => get(path)?.slice(STAMP_BYTES),

  list(path) {
    if (!isFolder(path)) return undefined;
    const names = keys(`${path}/`).map((key) => key.slice(path.length + 1).replace(/\/.*/s, "/"));
    return [...new Set(names)]
      .filter(Boolean)
      .sort()
      .map((name) => ({ name: name.replace("/", ""), isFolder: name.endsWith("/") }));
  },

  write(path, content) {
    if (isFolder(path)) throw new Invalid("it is a folder");
    set(path, content);
  },

  makeFolder: (path) => set(`${path}/`, new Uint8Array()),

  remove(path) {
    set(get(path) ? path : `${path}/`, undefined);
    // The folder above may have existed only by way of this key.
    const above = path.slice(0, path.lastIndexOf("/"));
    if (above !== HOME && !isFolder(above)) this.makeFolder(above);
  },
};
