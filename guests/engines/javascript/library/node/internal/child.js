// A program that runs beside the script. The host holds it, and timers fetch its output.

import { randomBytes } from "sideroom:engine";
import { addTimer, msUntilNextTimer, removeTimer } from "../../engine/loop.js";
import { report } from "../../sdk/boundary.js";
import { Conflict, NotFound, TimedOut } from "../../sdk/failure.js";
import * as processes from "../../sdk/generated/processes.js";
import { joined } from "../../web/bytes.js";
import { Emitter } from "../events.js";
import { abortError, asSystemCall } from "./errors.js";
import { need } from "./grants.js";
import { prepare, run, standIns } from "./programs.js";
import { Readable } from "./streams/readable.js";
import { Writable } from "./streams/writable.js";

/** How long one look for output may hold up the script's other work. */
const LONGEST_WAIT_MS = 50;
let lastPid = 1;

/**
 * Those that have not ended, by their `pid`.
 * @type {Map<number, ChildProcess>}
 */
export const children = new Map();

export class ChildProcess extends Emitter {
  /** Made up, since the host does not tell the real one. */
  pid = ++lastPid;
  killed = false;
  /** @type {number | null} */
  exitCode = null;
  /** @type {string | null} */
  signalCode = null;
  stdin = new Writable();
  stdout = new Readable();
  stderr = new Readable();
  stdio = [this.stdin, this.stdout, this.stderr];
  /** @type {string | undefined} */
  #name;
  #grant = "";
  /** @type {number[]} */
  #timers = [];
  #poll = 0;
  #errorsSeen = "";
  #hasEnded = false;

  /**
   * @param {string} program
   * @param {string[]} args
   * @param {any} options
   * @param {boolean} isStreamed Otherwise all output comes at the end, with no limit on its errors.
   */
  constructor(program, args, options, isStreamed) {
    super();
    children.set(this.pid, this);
    this.spawnfile = program;
    this.spawnargs = [program, ...args];
    // A program may end before it has read its input.
    this.stdin.on("error", () => {});
    const abort = () => this.kill() && this.emit("error", abortError(options.signal.reason));
    if (options.signal?.aborted) {
      queueMicrotask(abort);
      return;
    }
    options.signal?.addEventListener("abort", abort, { once: true });
    if (isStreamed && !standIns.has(program))
      this.#attempt(() => this.#start(program, args, options));
    else this.#runSoon(program, args, options);
  }

  /** A grant holds for one call, and the program may outlast many. */
  #host() {
    need(this.#grant);
    return processes;
  }

  /** @param {() => void} step */
  #attempt(step) {
    try {
      asSystemCall(`spawn ${this.spawnfile}`, this.spawnfile, step);
    } catch (/** @type {any} */ error) {
      if (error.code === "ENOENT") error.message = `spawn ${this.spawnfile} ENOENT`;
      queueMicrotask(() => this.emit("error", error));
      this.#end(error.errno ?? -1, null, false);
    }
  }

  /** @type {(program: string, args: string[], options: any) => void} */
  #runSoon(program, args, { cwd, env, timeout, killSignal }) {
    /** @type {Uint8Array[]} */
    const input = [];
    this.stdin._write = (chunk, _encoding, done) => done(void input.push(chunk));
    const wait = () => {
      try {
        const result = run(program, args, { cwd, env, input: joined(input), timeoutMs: timeout });
        this.stdout.push(result.stdout);
        this.stderr.push(result.stderr);
        this.#end(result.status, null);
      } catch (error) {
        if (!(error instanceof TimedOut)) throw error;
        this.kill(killSignal);
      }
    };
    // By then the script has written the input.
    this.#timers.push(addTimer(() => this.#attempt(wait), 0, false));
  }

  /** @type {(program: string, args: string[], options: any) => void} */
  #start(program, args, options) {
    const { name: bare, words, environment, workdir } = prepare(program, args, options);
    const name = `${bare}-${randomBytes(4).toHex()}`;
    processes.start(name, bare, words, environment, workdir);
    this.#name = name;
    this.#grant = `exec:${bare}`;
    this.stdin._write = (chunk, _encoding, done) => done(this.#host().write(name, chunk));
    this.stdin._final = (done) => done(this.#host().closeInput(name));
    const [input = "pipe"] = [options.stdio].flat();
    if (input !== "pipe" && input !== null) this.stdin.end();
    if (options.timeout > 0) {
      this.#timers.push(addTimer(() => this.kill(options.killSignal), options.timeout, false));
    }
    queueMicrotask(() => this.emit("spawn"));
    this.#pollSoon(name);
  }

  /** @param {string} name */
  #pollSoon(name) {
    this.#poll = addTimer(() => this.#attempt(() => this.#fetch(name)), 0, false);
  }

  /** @param {string} name */
  #fetch(name) {
    const waitMs = Math.min(Math.max(msUntilNextTimer() ?? LONGEST_WAIT_MS, 2), LONGEST_WAIT_MS);
    let isDrained = false;
    try {
      const output = this.#host().read(name, Math.ceil(waitMs));
      if (output) this.stdout.push(output);
    } catch (error) {
      if (!(error instanceof Conflict || error instanceof NotFound)) throw error;
      isDrained = true;
    }
    const held = processes.held().find((it) => it.name === name);
    if (!held) return this.#end(null, "SIGTERM");
    // The host keeps only the end of standard error. Once that has moved on, the rest comes last.
    const hasEnded = isDrained && held.status !== undefined;
    const hasGrown = held.stderr.startsWith(this.#errorsSeen);
    if (hasGrown || hasEnded) {
      this.stderr.push(held.stderr.slice(hasGrown ? this.#errorsSeen.length : 0));
      this.#errorsSeen = held.stderr;
    }
    if (hasEnded) this.#end(held.status ?? null, null);
    else this.#pollSoon(name);
  }

  /** @type {(code: number | null, signal: string | null, hasRun?: boolean) => void} */
  #end(code, signal, hasRun = true) {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    children.delete(this.pid);
    for (const timer of [...this.#timers, this.#poll]) removeTimer(timer);
    try {
      if (this.#name) this.#host().stop(this.#name);
    } catch (error) {
      // Without the grant it runs on until its session ends, and the script must still hear an end.
      report(error);
    }
    this.stdin.destroy();
    for (const output of [this.stdout, this.stderr]) output.push(null);
    // A timer runs after the streams' last events.
    const announce = () => {
      [this.exitCode, this.signalCode] = [code, signal];
      if (hasRun) this.emit("exit", code, signal);
      this.emit("close", code, signal);
    };
    addTimer(announce, 0, false);
  }

  /** @param {string | number} [signal] Any but 0 ends the program with all that it has started. */
  kill(signal = "SIGTERM") {
    if (this.#hasEnded || signal === 0) return !this.#hasEnded;
    this.killed = true;
    this.#end(null, typeof signal === "string" ? signal : signal === 9 ? "SIGKILL" : "SIGTERM");
    return true;
  }

  ref() {}

  unref() {}
}
