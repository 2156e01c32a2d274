// Node's Readable, with no limit on what it buffers.

import { Buffer } from "../../buffer.js";
import { Emitter, on } from "../../events.js";
import { StringDecoder } from "../../string_decoder.js";

export class Stream extends Emitter {
  destroyed = false;
  closed = false;
  /** @type {unknown} */
  errored = null;

  /** @param {any} [options] Its functions take the place of the methods with an underscore. */
  constructor(options = {}) {
    super();
    for (const name of ["read", "write", "final", "destroy", "transform", "flush"]) {
      if (options[name]) Reflect.set(this, `_${name}`, options[name]);
    }
  }

  /** @type {(error: unknown, done: (error?: unknown) => void) => void} */
  _destroy(error, done) {
    done(error);
  }

  /** @param {unknown} [cause] */
  destroy(cause) {
    if (this.destroyed) return this;
    this.destroyed = true;
    this._destroy(cause ?? null, (error) => {
      this.errored = error ?? null;
      if (error) queueMicrotask(() => this.emit("error", error));
      queueMicrotask(() => {
        this.closed = true;
        this.emit("close");
      });
    });
    return this;
  }
}

export class Readable extends Stream {
  readableEnded = false;
  /** @type {boolean | null} */
  readableFlowing = null;
  /** @type {any[]} */
  #queue = [];
  /** @type {StringDecoder | undefined} */
  #decoder;
  #hasAll = false;
  #isReading = false;
  #isScheduled = false;

  /** @param {any} [options] */
  constructor(options = {}) {
    super(options);
    this.readableObjectMode = Boolean(options.objectMode || options.readableObjectMode);
    if (options.encoding) this.setEncoding(options.encoding);
    this.on("newListener", (name) => {
      if (name === "data" && this.readableFlowing !== false) this.resume();
      if (name === "readable") this.#schedule();
    });
  }

  /** @param {any} source An iterable, which may be asynchronous. */
  static from(source, options = {}) {
    const items = typeof source === "string" || source instanceof Uint8Array ? [source] : source;
    const iterator = (async function* () {
      yield* items;
    })();
    const stream = new Readable({ objectMode: true, ...options });
    stream._read = () => {
      iterator.next().then(
        ({ done, value }) => stream.push(done ? null : value),
        (error) => stream.destroy(error),
      );
    };
    return stream.once("close", () => iterator.return());
  }

  /** @param {unknown} source */
  static fromWeb(source) {
    return Readable.from(source, { objectMode: false });
  }

  /** @param {Readable} source */
  static toWeb(source) {
    return Reflect.get(ReadableStream, "from")(source);
  }

  get readable() {
    return !this.readableEnded && !this.destroyed;
  }

  _read() {}

  /** @param {string} encoding */
  setEncoding(encoding) {
    this.#decoder = new StringDecoder(encoding);
    return this;
  }

  /** @type {(chunk: unknown, encoding?: string) => boolean} */
  push(chunk, encoding) {
    this.#isReading = false;
    if (chunk === null) this.#hasAll = true;
    else this.#queue.push(this.readableObjectMode ? chunk : Buffer.from(chunk, encoding));
    this.#schedule();
    return this.#queue.length < 16;
  }

  /** Everything that is buffered, or one object. */
  read() {
    if (this.#queue.length === 0) {
      if (this.#hasAll || !this.#isReading) this.#schedule();
      return null;
    }
    const chunk = this.readableObjectMode
      ? this.#queue.shift()
      : Buffer.concat(this.#queue.splice(0));
    return this.#deliver(chunk);
  }

  /** @param {any} chunk */
  #deliver(chunk) {
    const data = this.#decoder ? this.#decoder.write(chunk) : chunk;
    if (this.readableObjectMode || data.length > 0) this.emit("data", data);
    if (this.#queue.length === 0) this.#schedule();
    return data;
  }

  #schedule() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    queueMicrotask(() => {
      this.#isScheduled = false;
      this.#flow();
    });
  }

  #flow() {
    while (this.readable && this.readableFlowing && this.#queue.length > 0) {
      this.#deliver(this.#queue.shift());
    }
    if (!this.readable || !(this.readableFlowing || this.listenerCount("readable") > 0)) return;
    if (this.#queue.length > 0) this.emit("readable");
    else if (this.#hasAll) this.#end();
    else if (!this.#isReading) {
      this.#isReading = true;
      try {
        this._read();
      } catch (error) {
        this.destroy(error);
      }
    }
  }

  #end() {
    const rest = this.#decoder?.end();
    if (rest) this.emit("data", rest);
    this.readableEnded = true;
    this.emit("end");
    if (Reflect.get(this, "writableFinished") !== false) this.destroy();
  }

  resume() {
    this.readableFlowing = true;
    this.#schedule();
    return this;
  }

  pause() {
    this.readableFlowing = false;
    return this;
  }

  isPaused() {
    return this.readableFlowing === false;
  }

  /** @param {any} destination */
  pipe(destination, { end = true } = {}) {
    this.on("data", (chunk) => {
      if (destination.write(chunk) !== false) return;
      this.pause();
      destination.once("drain", () => this.resume());
    });
    if (end) this.once("end", () => destination.end?.());
    return destination;
  }

  async *[Symbol.asyncIterator]() {
    if (this.errored) throw this.errored;
    if (!this.readable) return;
    try {
      for await (const [chunk] of on(this.resume(), "data", { close: ["end", "close"] }))
        yield chunk;
    } finally {
      this.destroy();
    }
  }
}
