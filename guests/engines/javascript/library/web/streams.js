// The web's streams. A source is pulled only while a reader waits, and a transform never holds back.

import { TextDecoder } from "./encoding.js";

/** @typedef {{ done: boolean, value: any }} Read */

export class ReadableStream {
  locked = false;
  #source;
  #controller;
  /** @type {unknown[]} */
  #queue = [];
  /** @type {PromiseWithResolvers<Read>[]} */
  #waiting = [];
  /** @type {{ error?: unknown } | undefined} */
  #end;
  #closed = Promise.withResolvers();
  #isBusy = true;

  /** @param {any} [source] */
  constructor(source = {}) {
    this.#source = source;
    this.#closed.promise.catch(() => {});
    this.#controller = {
      desiredSize: 1,
      enqueue: (/** @type {unknown} */ chunk) => {
        if (this.#end) throw new TypeError("the stream is closed");
        this.#queue.push(chunk);
        this.#serve();
      },
      close: () => this.#finish({}),
      error: (/** @type {unknown} */ error) => this.#finish({ error }),
    };
    this.#await(source.start?.(this.#controller));
  }

  /** @param {any} chunks An iterable, which may be asynchronous. */
  static from(chunks) {
    const iterator = (chunks[Symbol.asyncIterator] ?? chunks[Symbol.iterator]).call(chunks);
    return new ReadableStream({
      async pull(/** @type {ReadableStreamDefaultController} */ controller) {
        const { done, value } = await iterator.next();
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: () => iterator.return?.(),
    });
  }

  /** @param {{ error?: unknown }} end */
  #finish(end) {
    this.#end ??= end;
    this.#serve();
  }

  /** @param {unknown} work */
  async #await(work) {
    this.#isBusy = true;
    try {
      await work;
    } catch (error) {
      this.#end ??= { error };
    }
    this.#isBusy = false;
    this.#serve();
  }

  #serve() {
    while (this.#waiting.length > 0 && this.#queue.length > 0) {
      this.#waiting.shift()?.resolve({ done: false, value: this.#queue.shift() });
    }
    if (this.#end && this.#queue.length === 0) {
      for (const waiter of [...this.#waiting.splice(0), this.#closed]) {
        if ("error" in this.#end) waiter.reject(this.#end.error);
        else waiter.resolve({ done: true, value: undefined });
      }
    } else if (this.#waiting.length > 0 && !this.#isBusy && this.#source.pull) {
      this.#await(Promise.resolve().then(() => this.#source.pull(this.#controller)));
    }
  }

  /** @param {unknown} [reason] */
  async cancel(reason) {
    const wasOpen = !this.#end;
    this.#queue = [];
    this.#finish({});
    if (wasOpen) await this.#source.cancel?.(reason);
  }

  getReader() {
    if (this.locked) throw new TypeError("the stream has a reader already");
    this.locked = true;
    return {
      closed: this.#closed.promise,
      read: () => {
        /** @type {PromiseWithResolvers<Read>} */
        const waiter = Promise.withResolvers();
        this.#waiting.push(waiter);
        this.#serve();
        return waiter.promise;
      },
      cancel: (/** @type {unknown} */ reason) => this.cancel(reason),
      releaseLock: () => {
        this.locked = false;
      },
    };
  }

  async *[Symbol.asyncIterator]() {
    const reader = this.getReader();
    try {
      for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
    } finally {
      reader.releaseLock();
      await this.cancel();
    }
  }

  tee() {
    const reader = this.getReader();
    /** @type {Set<ReadableStreamDefaultController>} */
    const open = new Set();
    const pull = async () => {
      const { done, value } = await reader.read();
      for (const controller of open) {
        if (done) controller.close();
        else controller.enqueue(value);
      }
    };
    const branch = () => {
      /** @type {ReadableStreamDefaultController} */
      let own;
      const start = (/** @type {typeof own} */ controller) => {
        own = controller;
        open.add(own);
      };
      return new ReadableStream({ start, pull, cancel: () => open.delete(own) });
    };
    return /** @type {const} */ ([branch(), branch()]);
  }

  /** @param {WritableStream} destination */
  async pipeTo(destination) {
    const writer = destination.getWriter();
    try {
      for await (const chunk of this) await writer.write(chunk);
      await writer.close();
    } catch (error) {
      await writer.abort(error);
      throw error;
    }
  }

  /** @param {TransformStream} pair */
  pipeThrough({ readable, writable }) {
    // A failure reaches the reader by the abort.
    this.pipeTo(writable).catch(() => {});
    return readable;
  }
}

export class WritableStream {
  #sink;
  /** @type {Promise<unknown>} */
  #last;

  /** @param {any} [sink] */
  constructor(sink = {}) {
    this.#sink = sink;
    this.#last = Promise.resolve(sink.start?.());
  }

  /** @param {() => unknown} step */
  #inTurn(step) {
    this.#last = this.#last.then(step);
    return this.#last;
  }

  getWriter() {
    return {
      ready: Promise.resolve(),
      write: (/** @type {unknown} */ chunk) => this.#inTurn(() => this.#sink.write?.(chunk)),
      close: () => this.#inTurn(() => this.#sink.close?.()),
      abort: async (/** @type {unknown} */ reason) => this.#sink.abort?.(reason),
      releaseLock() {},
    };
  }
}

export class TransformStream {
  /** @param {any} [transformer] */
  constructor(transformer = {}) {
    /** @type {any} */
    let output;
    this.readable = new ReadableStream({
      start(/** @type {ReadableStreamDefaultController} */ controller) {
        output = { ...controller, terminate: controller.close };
      },
    });
    this.writable = new WritableStream({
      start: () => transformer.start?.(output),
      write: (/** @type {unknown} */ chunk) =>
        transformer.transform ? transformer.transform(chunk, output) : output.enqueue(chunk),
      async close() {
        await transformer.flush?.(output);
        output.close();
      },
      abort: output.error,
    });
  }
}

export class TextDecoderStream extends TransformStream {
  constructor(label = "utf-8", options = {}) {
    const decoder = new TextDecoder(label, options);
    /** @type {(text: string, output: ReadableStreamDefaultController) => void} */
    const pass = (text, output) => void (text && output.enqueue(text));
    super({
      transform: (/** @type {Uint8Array} */ chunk, /** @type {any} */ output) =>
        pass(decoder.decode(chunk, { stream: true }), output),
      flush: (/** @type {any} */ output) => pass(decoder.decode(), output),
    });
  }
}
