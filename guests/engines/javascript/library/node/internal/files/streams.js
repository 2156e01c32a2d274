// Files as streams.

import { Readable } from "../streams/readable.js";
import { Writable } from "../streams/writable.js";
import { appendFileSync, readFileSync, writeFileSync } from "./contents.js";

/** @type {(path: unknown, options?: any) => Readable} */
export function createReadStream(path, options) {
  const given = typeof options === "string" ? { encoding: options } : (options ?? {});
  const { encoding, start = 0, end = Number.POSITIVE_INFINITY } = given;
  const stream = new Readable({ encoding });
  stream._read = () => {
    stream.push(readFileSync(path).subarray(start, end + 1));
    stream.push(null);
  };
  return Object.assign(stream, { path, close: () => stream.destroy() });
}

/** @type {(path: unknown, options?: { flags?: string }) => Writable} */
export function createWriteStream(path, options) {
  const stream = new Writable();
  stream._write = (chunk, _encoding, done) => done(appendFileSync(path, chunk));
  try {
    writeFileSync(path, "", { flag: options?.flags ?? "w" });
    queueMicrotask(() => stream.emit("open"));
  } catch (error) {
    stream.destroy(error);
  }
  return Object.assign(stream, { path, close: stream.end });
}
