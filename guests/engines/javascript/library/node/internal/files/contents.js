// Reads and writes files, whole or by a descriptor. The host knows only whole files, so a
// descriptor is a path and a position.

import { joined, viewOf } from "../../../web/bytes.js";
import { inEncoding } from "../../buffer.js";
import { toBytes } from "../encodings.js";
import { systemError } from "../errors.js";
import { writeError, writeOutput } from "../output.js";
import { open, opened } from "./descriptors.js";
import { constants, Stats } from "./stats.js";
import { absolute, at, spelled } from "./volumes.js";

/** @typedef {string | null | { encoding?: string | null, flag?: string | number }} Options */

const { O_APPEND, O_CREAT, O_EXCL, O_RDWR, O_TRUNC, O_WRONLY } = constants;

let lastDescriptor = 2;

/** @param {Options} [options] */
function optionsOf(options) {
  return typeof options === "string" ? { encoding: options } : (options ?? {});
}

/** @param {string | number} flags */
function bitsOf(flags) {
  if (typeof flags === "number") return flags;
  const mode = flags.includes("w")
    ? O_CREAT | O_TRUNC
    : flags.includes("a")
      ? O_CREAT | O_APPEND
      : 0;
  return (
    mode | (flags.includes("+") ? O_RDWR : mode && O_WRONLY) | (flags.includes("x") ? O_EXCL : 0)
  );
}

/** @param {unknown} path */
function contentOf(path) {
  return at("open", path, (volume, whole) => {
    const content = volume.read(whole);
    if (content) return content;
    if (volume.stat(whole)?.isFolder) throw systemError("EISDIR", "read");
    throw systemError("ENOENT", "open", spelled(path));
  });
}

/** @type {(path: unknown, content: Uint8Array, flags?: number) => void} */
function put(path, content, flags = O_CREAT | O_TRUNC) {
  at("open", path, (volume, whole) => {
    if (flags & O_EXCL && volume.stat(whole)) throw systemError("EEXIST", "open", spelled(path));
    const old =
      flags & O_TRUNC ? undefined : flags & O_CREAT ? volume.read(whole) : contentOf(path);
    if (!old) return volume.write(whole, content);
    if (content.length === 0) return;
    volume.write(
      whole,
      joined(flags & O_APPEND ? [old, content] : [content, old.subarray(content.length)]),
    );
  });
}

/** @type {(path: unknown, options?: Options) => any} */
export function readFileSync(path, options) {
  const { encoding } = optionsOf(options);
  if (typeof path !== "number") return inEncoding(contentOf(path), encoding);
  const file = opened(path, "read");
  const rest = contentOf(file.path).subarray(file.position);
  file.position += rest.length;
  return inEncoding(rest, encoding);
}

/** @type {(path: unknown, data: unknown, options?: Options) => void} */
export function writeFileSync(path, data, options) {
  const { encoding, flag = "w" } = optionsOf(options);
  if (typeof path === "number") writeSync(path, toBytes(data, encoding));
  else put(path, toBytes(data, encoding), bitsOf(flag));
}

/** @type {typeof writeFileSync} */
export function appendFileSync(path, data, options) {
  writeFileSync(path, data, { flag: "a", ...optionsOf(options) });
}

/** @type {(from: unknown, to: unknown, mode?: number) => void} */
export function copyFileSync(from, to, mode = 0) {
  put(to, contentOf(from), bitsOf(mode & constants.COPYFILE_EXCL ? "wx" : "w"));
}

/** @param {unknown} path */
export function truncateSync(path, length = 0) {
  const content = new Uint8Array(length);
  content.set(contentOf(path).subarray(0, length));
  put(path, content);
}

/** @type {(path: unknown, flags?: string | number) => number} */
export function openSync(path, flags = "r") {
  const bits = bitsOf(flags);
  if (bits & (O_CREAT | O_TRUNC)) put(path, new Uint8Array(), bits);
  else if (!at("open", path, (volume, whole) => volume.stat(whole))) {
    throw systemError("ENOENT", "open", spelled(path));
  }
  open.set(++lastDescriptor, { path: absolute(path), position: 0, flags: bits });
  return lastDescriptor;
}

/** @param {number} descriptor */
export function closeSync(descriptor) {
  opened(descriptor, "close");
  open.delete(descriptor);
}

/**
 * Each write is on disk when it returns, so this only checks the descriptor.
 * @param {number} descriptor
 */
export function fsyncSync(descriptor) {
  opened(descriptor, "fsync");
}

/** @param {number} descriptor */
export function fstatSync(descriptor) {
  const { path } = opened(descriptor, "fstat");
  const info = at("fstat", path, (volume, whole) => volume.stat(whole));
  if (!info) throw systemError("ENOENT", "fstat", path);
  return new Stats(info);
}

/** @param {number} descriptor */
export function ftruncateSync(descriptor, length = 0) {
  truncateSync(opened(descriptor, "ftruncate").path, length);
}

/**
 * The part of a buffer and the place in the file that `read` and `write` are given, in either form.
 * @param {ArrayBufferView} buffer
 * @param {any[]} given
 * @returns {[part: Uint8Array, position: number | undefined]}
 */
function span(buffer, [first, second, third]) {
  const { offset, length, position } =
    first && typeof first === "object" ? first : { offset: first, length: second, position: third };
  const part = viewOf(buffer)
    .subarray(offset ?? 0)
    .subarray(0, length ?? undefined);
  return [part, position == null || position < 0 ? undefined : Number(position)];
}

/** @type {(descriptor: number, buffer: ArrayBufferView, ...span: unknown[]) => number} */
export function readSync(descriptor, buffer, ...rest) {
  const file = opened(descriptor, "read");
  const [target, position] = span(buffer, rest);
  const part = contentOf(file.path)
    .subarray(position ?? file.position)
    .subarray(0, target.length);
  target.set(part);
  if (position === undefined) file.position += part.length;
  return part.length;
}

/** @type {(descriptor: number, data: string | ArrayBufferView, ...span: any[]) => number} */
export function writeSync(descriptor, data, ...rest) {
  const [bytes, position] =
    typeof data === "string" ? span(toBytes(data, rest[1]), [0, null, rest[0]]) : span(data, rest);
  if (descriptor === 1 || descriptor === 2) {
    (descriptor === 1 ? writeOutput : writeError)(inEncoding(bytes, "utf8"));
    return bytes.length;
  }
  const file = opened(descriptor, "write");
  if (!(file.flags & (O_WRONLY | O_RDWR))) throw systemError("EBADF", "write");
  const old = contentOf(file.path);
  const start = file.flags & O_APPEND ? old.length : (position ?? file.position);
  const content = new Uint8Array(Math.max(old.length, start + bytes.length));
  content.set(old);
  content.set(bytes, start);
  put(file.path, content);
  if (position === undefined) file.position = start + bytes.length;
  return bytes.length;
}
