import EventEmitter, { once } from "node:events";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Transform, Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { thrown } from "./thrown.js";

/** @type {import("./index.js").Cases} */
export const streamCases = [
  [
    "listeners",
    () => {
      class Bell extends EventEmitter {}
      /** @type {string[]} */
      const heard = [];
      const bell = new Bell().on("ring", (n) => heard.push(`on ${n}`));
      bell.prependOnceListener("ring", (n) => heard.push(`once ${n}`));
      return [bell.emit("ring", 1), bell.emit("ring", 2), bell.emit("other"), heard];
    },
    [true, true, false, ["once 1", "on 1", "on 2"]],
  ],
  [
    "an error that nobody listens for",
    () => thrown(() => new EventEmitter().emit("error", new Error("lost")), "message"),
    "lost",
  ],
  [
    "events.once",
    async () => {
      const emitter = new EventEmitter();
      setTimeout(() => emitter.emit("go", 1, 2));
      return [await once(emitter, "go"), emitter.eventNames()];
    },
    [[1, 2], []],
  ],
  [
    "a pipeline with a slow end",
    async () => {
      let text = "";
      await pipeline(
        Readable.from("abcdefghijklmnopqrstuvwxyz".split("")),
        new Transform({
          transform: (chunk, _, done) => done(null, `${chunk}`.toUpperCase()),
          flush: (done) => done(null, "!"),
        }),
        new Writable({
          write(chunk, _, done) {
            text += chunk;
            setTimeout(done);
          },
        }),
      );
      return text;
    },
    "ABCDEFGHIJKLMNOPQRSTUVWXYZ!",
  ],
  [
    "a pipeline that fails",
    () =>
      pipeline(
        Readable.from(["a"]),
        new Writable({ write: (_chunk, _, done) => done(new Error("full")) }),
      ).catch((error) => error.message),
    "full",
  ],
  [
    "lines, however they are cut",
    async () => {
      const input = new PassThrough();
      for (const chunk of ["one\r", "\ntw", "o\n\nthree"]) input.write(chunk);
      input.end();
      const lines = [];
      for await (const line of createInterface({ input, crlfDelay: Number.POSITIVE_INFINITY }))
        lines.push(line);
      return lines;
    },
    ["one", "two", "", "three"],
  ],
];
