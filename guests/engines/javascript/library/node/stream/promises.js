// node:stream/promises.

import { codedError } from "../internal/errors.js";
import { Readable } from "../internal/streams/readable.js";

/**
 * @param {any} stream
 * @returns {Promise<void>}
 */
export function finished(stream, { readable = true } = {}) {
  return new Promise((resolve, reject) => {
    function check() {
      const isRead = !readable || stream.readableEnded !== false;
      if (stream.errored) reject(stream.errored);
      else if (isRead && stream.writableFinished !== false) resolve();
      else if (stream.closed)
        reject(codedError("ERR_STREAM_PREMATURE_CLOSE", "Premature close", Error));
    }
    stream.on("end", check).on("finish", check).on("close", check).on("error", reject);
    check();
  });
}

/**
 * @param {any} source
 * @param {any[]} stages Streams, and functions of an asynchronous iterable.
 */
export async function pipeline(source, ...stages) {
  const first = typeof source === "function" ? source() : source;
  const streams = [first.pipe ? first : Readable.from(first)];
  /** @type {Promise<unknown>[]} */
  const ends = [];
  for (const stage of stages.filter((it) => it?.write || typeof it === "function")) {
    const next = stage.write ? streams.at(-1).pipe(stage) : stage(streams.at(-1));
    if (next instanceof Promise) ends.push(next);
    else streams.push(stage.write ? next : Readable.from(next));
  }
  const last = streams.at(-1);
  if (!last.write && ends.length === 0) last.resume();
  try {
    const all = streams.map((it) => finished(it, { readable: it !== last || !it.write }));
    return (await Promise.all([...ends, ...all]))[0];
  } catch (error) {
    for (const stream of streams) stream.destroy?.();
    throw error;
  }
}

export default { finished, pipeline };
