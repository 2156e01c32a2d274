// Errors with Node's codes.

import { unsupported } from "../../engine/unsupported.js";
import { Failure } from "../../sdk/failure.js";

/** @type {Record<string, [errno: number, text: string]>} */
export const SYSTEM_ERRORS = {
  ENOENT: [2, "no such file or directory"],
  ESRCH: [3, "no such process"],
  EIO: [5, "i/o error"],
  EBADF: [9, "bad file descriptor"],
  EAGAIN: [11, "resource temporarily unavailable"],
  EACCES: [13, "permission denied"],
  EEXIST: [17, "file already exists"],
  ENOTDIR: [20, "not a directory"],
  EISDIR: [21, "illegal operation on a directory"],
  EINVAL: [22, "invalid argument"],
  EFBIG: [27, "file too large"],
  EROFS: [30, "read-only file system"],
  ENOTEMPTY: [39, "directory not empty"],
  ETIMEDOUT: [110, "connection timed out"],
};

/** @type {Record<string, string>} */
const CODES = {
  invalid: "EINVAL",
  denied: "EACCES",
  "not-found": "ENOENT",
  "too-large": "EFBIG",
  "too-many": "EAGAIN",
  "timed-out": "ETIMEDOUT",
};

/**
 * @param {string} code
 * @param {string} syscall
 * @param {string} [path]
 * @param {string} [reason] The cause and the fix, where the code alone would be a riddle.
 */
export function systemError(code, syscall, path, reason) {
  const [errno, text] = SYSTEM_ERRORS[code] ?? [0, "unknown error"];
  const message = `${code}: ${text}, ${syscall}${path === undefined ? "" : ` '${path}'`}`;
  const error = new Error(reason ? `${message}: ${reason}` : message);
  return Object.assign(error, { errno: -errno, code, syscall, path });
}

/**
 * Throws the host's refusals as Node's errors, in the host's words.
 * @template T
 * @param {string} syscall
 * @param {string} path
 * @param {() => T} act
 */
export function asSystemCall(syscall, path, act) {
  try {
    return act();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const code = CODES[error.code] ?? "EIO";
    throw systemError(code, syscall, path, code === "ENOENT" ? undefined : error.message);
  }
}

/**
 * @param {string} code
 * @param {string} message
 * @param {ErrorConstructor} [Kind]
 */
export function codedError(code, message, Kind = TypeError) {
  return Object.assign(new Kind(message), { code });
}

/**
 * @param {string} name
 * @param {string} wanted
 * @param {unknown} value
 */
export function wrongType(name, wanted, value) {
  const received = value == null ? value : `type ${typeof value}`;
  const message = `The "${name}" argument must be of type ${wanted}. Received ${received}`;
  return codedError("ERR_INVALID_ARG_TYPE", message);
}

/** @param {unknown} [cause] */
export function abortError(cause) {
  const error = new Error("The operation was aborted", { cause });
  return Object.assign(error, { name: "AbortError", code: "ABORT_ERR" });
}

/**
 * Members for a module's default export that fail with their names.
 * @param {string} module
 * @param {string} names With spaces between.
 */
export function standIns(module, names) {
  return Object.fromEntries(names.split(" ").map((it) => [it, unsupported(`${module}.${it}`)]));
}
