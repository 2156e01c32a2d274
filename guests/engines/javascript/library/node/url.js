// node:url.

import { codedError, standIns } from "./internal/errors.js";
import { resolve } from "./path.js";

export const { URL, URLSearchParams } = globalThis;

/** @param {string | URL} address */
export function fileURLToPath(address) {
  const { protocol, hostname, pathname } = new URL(address);
  if (protocol !== "file:")
    throw codedError("ERR_INVALID_URL_SCHEME", "The URL must be of scheme file");
  if (hostname) throw codedError("ERR_INVALID_FILE_URL_HOST", "A file's URL must have no host");
  if (/%2f/i.test(pathname)) {
    throw codedError("ERR_INVALID_FILE_URL_PATH", "A file's URL must have no encoded slash");
  }
  return decodeURIComponent(pathname);
}

/** @param {string} path */
export function pathToFileURL(path) {
  const whole = resolve(path).replace(/(?<!\/)$/, path.endsWith("/") ? "/" : "");
  return new URL(`file://${whole.replace(/[%?#\\\s]/g, encodeURIComponent)}`);
}

export default {
  ...standIns("url", "format parse resolve"),
  ...{ URL, URLSearchParams, fileURLToPath, pathToFileURL },
};
