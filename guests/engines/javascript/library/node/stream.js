// node:stream.

import { Readable, Stream } from "./internal/streams/readable.js";
import { Duplex, PassThrough, Transform, Writable } from "./internal/streams/writable.js";
import promises from "./stream/promises.js";

export { Duplex, PassThrough, promises, Readable, Stream, Transform, Writable };

/** @type {(stream: unknown, ...optionsAndCallback: any[]) => void} */
export function finished(stream, ...rest) {
  const callback = rest.pop();
  promises.finished(stream, rest[0]).then(callback, callback);
}

/** @type {(source: unknown, ...stagesAndCallback: any[]) => unknown} */
export function pipeline(source, ...rest) {
  const callback = rest.pop();
  promises.pipeline(source, ...rest).then((value) => callback(undefined, value), callback);
  return rest.at(-1);
}

// A class of its own, or every stream would inherit these members.
export default Object.assign(class extends Stream {}, {
  ...{ Duplex, PassThrough, Readable, Stream, Transform, Writable, finished, pipeline, promises },
});
