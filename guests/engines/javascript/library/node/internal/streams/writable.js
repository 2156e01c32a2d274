// Node's Writable, and the streams that are also readable.

import { Buffer } from "../../buffer.js";
import { codedError } from "../errors.js";
import { Readable, Stream } from "./readable.js";

/** @typedef {(error?: unknown, value?: unknown) => void} Done */

/**
 * @template {new (...parameters: any[]) => Stream} Base
 * @param {Base} Base
 */
function writable(Base) {
  return class extends Base {
    writableEnded = false;
    writableFinished = false;
    /** @type {{ chunk: unknown, done?: Done }[]} */
    #queue = [];
    #isWriting = false;
    #isFull = false;
    #takesAsGiven;

    /** @param {any[]} parameters */
    constructor(...parameters) {
      super(...parameters);
      const { objectMode, writableObjectMode, decodeStrings = true } = parameters[0] ?? {};
      this.#takesAsGiven = objectMode || writableObjectMode || !decodeStrings;
    }

    get writable() {
      return !this.writableEnded && !this.destroyed;
    }

    /** @type {(chunk: any, encoding: string, done: Done) => void} */
    _write(_chunk, _encoding, done) {
      done(codedError("ERR_METHOD_NOT_IMPLEMENTED", "The stream has no _write()", Error));
    }

    /** @param {Done} done */
    _final(done) {
      done();
    }

    /** @type {(chunk: unknown, ...encodingAndCallback: any[]) => boolean} */
    write(chunk, ...rest) {
      const done = rest.find((it) => typeof it === "function");
      if (!this.writable) {
        const error = codedError("ERR_STREAM_WRITE_AFTER_END", "write after end", Error);
        queueMicrotask(() => done?.(error));
        this.destroy(error);
        return false;
      }
      const encoding = rest.find((it) => typeof it === "string");
      this.#queue.push({ chunk: this.#takesAsGiven ? chunk : Buffer.from(chunk, encoding), done });
      this.#next();
      this.#isFull ||= this.#queue.length >= 16;
      return !this.#isFull;
    }

    /** @param {any[]} chunkEncodingAndCallback */
    end(...chunkEncodingAndCallback) {
      const done = chunkEncodingAndCallback.find((it) => typeof it === "function");
      const [chunk, encoding] = chunkEncodingAndCallback.filter((it) => it !== done);
      if (chunk != null) this.write(chunk, encoding);
      if (done) this.once("finish", done);
      this.writableEnded = true;
      this.#next();
      return this;
    }

    #next() {
      if (this.#isWriting || this.destroyed) return;
      const item = this.#queue.shift();
      if (!item && !this.writableEnded) {
        const wasFull = this.#isFull;
        this.#isFull = false;
        if (wasFull) this.emit("drain");
        return;
      }
      this.#isWriting = true;
      /** @type {Done} */
      const done = (error) =>
        queueMicrotask(() => {
          item?.done?.(error);
          if (error) this.destroy(error);
          else if (!item) this.#finish();
          else {
            this.#isWriting = false;
            this.#next();
          }
        });
      try {
        if (item) this._write(item.chunk, typeof item.chunk === "string" ? "utf8" : "buffer", done);
        else this._final(done);
      } catch (error) {
        done(error);
      }
    }

    #finish() {
      this.writableFinished = true;
      this.emit("finish");
      if (Reflect.get(this, "readableEnded") !== false) this.destroy();
    }
  };
}

export class Writable extends writable(Stream) {}

export class Duplex extends writable(Readable) {}

export class Transform extends Duplex {
  /** @type {(chunk: any, encoding: string, done: Done) => void} */
  _transform(chunk, _encoding, done) {
    done(null, chunk);
  }

  /** @param {Done} done */
  _flush(done) {
    done();
  }

  /** @type {(chunk: any, encoding: string, done: Done) => void} */
  _write(chunk, encoding, done) {
    this._transform(chunk, encoding, (error, output) => {
      if (output != null) this.push(output);
      done(error);
    });
  }

  /** @param {Done} done */
  _final(done) {
    this._flush((error, output) => {
      if (output != null) this.push(output);
      if (!error) this.push(null);
      done(error);
    });
  }
}

export class PassThrough extends Transform {}
