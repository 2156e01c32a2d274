// node:readline, for reading a stream by lines. A plugin has no terminal to prompt in.

import { Emitter, on } from "./events.js";
import { standIns } from "./internal/errors.js";
import { StringDecoder } from "./string_decoder.js";

export class Interface extends Emitter {
  #input;
  #decoder = new StringDecoder();
  #rest = "";
  closed = false;

  /** @param {any} input */
  constructor(input) {
    super();
    this.#input = input;
    input.on("data", this.#take).on("end", this.#end).on("error", this.#fail);
  }

  #take = (/** @type {string | Uint8Array} */ chunk) => {
    // A return at the very end may be half of a line's end.
    const lines = (this.#rest + this.#decoder.write(chunk)).split(/\r?\n|\r(?!$)/);
    this.#rest = lines.pop() ?? "";
    for (const line of lines) if (!this.closed) this.emit("line", line);
  };

  #end = () => {
    const last = this.#rest + this.#decoder.end();
    if (last) this.emit("line", last.replace(/\r$/, ""));
    this.close();
  };

  #fail = (/** @type {unknown} */ error) => this.emit("error", error);

  pause() {
    this.#input.pause();
    return this;
  }

  resume() {
    this.#input.resume();
    return this;
  }

  close() {
    if (this.closed) return;
    this.closed = true;
    this.#input.off("data", this.#take).off("end", this.#end).off("error", this.#fail);
    this.emit("close");
  }

  async *[Symbol.asyncIterator]() {
    if (this.closed) return;
    for await (const [line] of on(this, "line", { close: ["close"] })) yield line;
  }
}
Object.assign(Interface.prototype, standIns("readline.Interface", "prompt question"));

/** @param {any} options Or the input itself. */
export function createInterface(options) {
  return new Interface(options.input ?? options);
}

export default { Interface, createInterface };
