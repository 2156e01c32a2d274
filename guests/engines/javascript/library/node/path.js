// node:path, for POSIX.

import { standIns, wrongType } from "./internal/errors.js";
import { cwd } from "./internal/places.js";

export const sep = "/";
export const delimiter = ":";

/** @param {unknown} path */
function checked(path) {
  if (typeof path !== "string") throw wrongType("path", "string", path);
  return path;
}

/** @param {string} path */
export function isAbsolute(path) {
  return checked(path).startsWith("/");
}

/** @param {string} path */
function segments(path) {
  const kept = [];
  for (const part of path.split("/")) {
    if (part === "" || part === ".") continue;
    if (part !== "..") kept.push(part);
    else if (kept.length > 0 && kept.at(-1) !== "..") kept.pop();
    else if (!path.startsWith("/")) kept.push(part);
  }
  return kept;
}

/** @param {string} path */
export function normalize(path) {
  const root = isAbsolute(path) ? "/" : "";
  const rest = segments(path).join("/") || (root ? "" : ".");
  return root + rest + (rest && path.endsWith("/") ? "/" : "");
}

/** @param {string[]} paths */
export function join(...paths) {
  return normalize(paths.filter(checked).join("/"));
}

/** @param {string[]} paths */
export function resolve(...paths) {
  const start = paths.findLastIndex(isAbsolute);
  const parts = start < 0 ? [cwd(), ...paths] : paths.slice(start);
  return `/${segments(parts.join("/")).join("/")}`;
}

/**
 * @param {string} from
 * @param {string} to
 */
export function relative(from, to) {
  const [source, target] = [segments(resolve(from)), segments(resolve(to))];
  let shared = 0;
  while (shared < source.length && source[shared] === target[shared]) shared++;
  return [...source.slice(shared).fill(".."), ...target.slice(shared)].join("/");
}

/** @param {string} path */
function withoutLastSlashes(path) {
  let end = checked(path).length;
  while (path[end - 1] === "/") end--;
  return path.slice(0, end);
}

/** @param {string} path */
export function dirname(path) {
  const end = withoutLastSlashes(path).lastIndexOf("/");
  if (end > 0) return path.slice(0, end);
  return path.startsWith("/") ? "/" : ".";
}

/**
 * @param {string} path
 * @param {string} [suffix]
 */
export function basename(path, suffix) {
  if (suffix === checked(path)) return "";
  const name = withoutLastSlashes(path).split("/").at(-1) ?? "";
  return suffix && name !== suffix && name.endsWith(suffix) ? name.slice(0, -suffix.length) : name;
}

/** @param {string} path */
export function extname(path) {
  const name = basename(path);
  const dot = name.lastIndexOf(".");
  return dot <= 0 || name === ".." ? "" : name.slice(dot);
}

/** @param {string} path */
export function parse(path) {
  const [root, base, ext] = [isAbsolute(path) ? "/" : "", basename(path), extname(path)];
  const dir = withoutLastSlashes(path).includes("/") ? dirname(path) : root;
  return { root, dir, base, ext, name: base.slice(0, base.length - ext.length) };
}

/** @param {Partial<ReturnType<typeof parse>>} parts */
export function format({ root = "", dir, base, name = "", ext = "" }) {
  const last = base || name + (ext && !ext.startsWith(".") ? "." : "") + ext;
  return !dir || dir === root ? root + last : `${dir}/${last}`;
}

/** @param {string} path */
export function toNamespacedPath(path) {
  return path;
}

/** Portable code asks this of both kinds of path. */
export const win32 = {
  ...standIns(
    "path.win32",
    "basename dirname extname format join normalize parse relative resolve",
  ),
  sep: "\\",
  delimiter: ";",
  isAbsolute: (/** @type {string} */ path) => /^([a-z]:)?[\\/]/i.test(path),
};

export const posix = {
  ...{ sep, delimiter, isAbsolute, normalize, join, resolve, relative, dirname, basename },
  ...{ extname, parse, format, toNamespacedPath, win32 },
};
Object.assign(posix, { posix });

export default posix;
