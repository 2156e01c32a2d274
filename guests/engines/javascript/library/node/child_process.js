// node:child_process.

import { load } from "sideroom:engine";
import { joined } from "../web/bytes.js";
import { inEncoding } from "./buffer.js";
import { toBytes } from "./internal/encodings.js";
import { asSystemCall, standIns, wrongType } from "./internal/errors.js";
import { run } from "./internal/programs.js";

/** @typedef {import("./internal/child.js").ChildProcess} ChildProcess */

const SHELL_WORDS =
  /^(\.|alias|cd|command|eval|exec|exit|export|hash|set|source|time|type|ulimit|umask|unset|wait)$/;

/**
 * Sorts out the optional parameters, and hands the line to a shell if one is wanted.
 * @param {string} file
 * @param {any[]} rest
 */
function commandOf(file, rest, wantsShell = false) {
  if (typeof file !== "string") throw wrongType("file", "string", file);
  /** @type {string[]} */
  const args = rest.find(Array.isArray) ?? [];
  const options = rest.find((it) => it && typeof it === "object" && !Array.isArray(it)) ?? {};
  const callback = rest.find((it) => typeof it === "function");
  const line = [file, ...args].join(" ");
  const command = { program: file, args, options, callback, line, isBareLine: false };
  if (!wantsShell && !options.shell) return command;
  // A line that needs no shell is run without, so the grant is for that program and not for all.
  const [first = "", ...words] = line.trim().split(/ +/);
  if (/^[\w.-]+( +[\w./:=@%+,-]+)*$/.test(line.trim()) && !SHELL_WORDS.test(first)) {
    return { ...command, program: first, args: words, isBareLine: true };
  }
  const shell = typeof options.shell === "string" ? options.shell : "sh";
  return { ...command, program: shell, args: ["-c", line] };
}

/** @typedef {ReturnType<typeof commandOf>} Command */

/** @type {(command: Command, isStreamed: boolean) => ChildProcess} */
function start({ program, args, options }, isStreamed) {
  const { ChildProcess } = load("/library/node/internal/child.js");
  return new ChildProcess(program, args, options, isStreamed);
}

/** @type {(file: string, ...argsAndOptions: unknown[]) => ChildProcess} */
export function spawn(file, ...rest) {
  return start(commandOf(file, rest), true);
}

/** @param {Command} command */
function collect(command) {
  const { options, callback, line, isBareLine } = command;
  const child = start(command, false);
  const outputs = [child.stdout, child.stderr].map((stream) => {
    /** @type {Uint8Array[]} */
    const chunks = [];
    stream.on("data", (chunk) => chunks.push(toBytes(chunk)));
    return chunks;
  });
  /** @type {Error | undefined} */
  let failure;
  child.on("error", (error) => {
    // As the shell would have reported it.
    failure = isBareLine && error.code === "ENOENT" ? Object.assign(error, { code: 127 }) : error;
  });
  return child.on("close", (code, signal) => {
    const { encoding = "utf8" } = options;
    const [stdout, stderr] = outputs.map((chunks) => inEncoding(joined(chunks), encoding));
    if (code !== 0) {
      const facts = { code, killed: child.killed, signal, cmd: line };
      failure ??= Object.assign(new Error(`Command failed: ${line}\n${stderr}`), facts);
    }
    callback?.(failure ?? null, stdout, stderr);
  });
}

/** @type {(file: string, ...argsOptionsAndCallback: unknown[]) => ChildProcess} */
export function execFile(file, ...rest) {
  return collect(commandOf(file, rest));
}

/** @type {(line: string, ...optionsAndCallback: unknown[]) => ChildProcess} */
export function exec(line, ...rest) {
  return collect(commandOf(line, rest, true));
}

for (const original of [exec, execFile]) {
  /** @type {(...parameters: Parameters<typeof exec>) => unknown} */
  const promised = (...parameters) => {
    const { promise, resolve, reject } = Promise.withResolvers();
    /** @type {(error: Error | null, stdout: unknown, stderr: unknown) => void} */
    const settle = (error, stdout, stderr) =>
      error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
    return Object.assign(promise, { child: original(...parameters, settle) });
  };
  Reflect.set(original, Symbol.for("nodejs.util.promisify.custom"), promised);
}

/** @param {Command} command */
function wait({ program, args, options, isBareLine }) {
  const { cwd, env, input, timeout: timeoutMs, encoding } = options;
  try {
    const given = { cwd, env, timeoutMs, input: input == null ? undefined : toBytes(input) };
    const result = asSystemCall("spawnSync", program, () => run(program, args, given));
    const [stdout, stderr] = [result.stdout, result.stderr].map((it) => inEncoding(it, encoding));
    return {
      pid: 0,
      status: result.status,
      signal: null,
      stdout,
      stderr,
      output: [null, stdout, stderr],
    };
  } catch (/** @type {any} */ error) {
    const status = isBareLine && error.code === "ENOENT" ? 127 : null;
    const signal = error.code === "ETIMEDOUT" ? "SIGTERM" : null;
    return { pid: 0, status, signal, stdout: null, stderr: null, output: null, error };
  }
}

/** @type {(file: string, ...argsAndOptions: unknown[]) => ReturnType<typeof wait>} */
export function spawnSync(file, ...rest) {
  return wait(commandOf(file, rest));
}

/** @param {Command} command */
function outputOf(command) {
  const { error, ...result } = wait(command);
  if (result.status === 0) return result.stdout;
  const message = `Command failed: ${command.line}\n${result.stderr}`.trimEnd();
  throw Object.assign(error ?? new Error(message), result);
}

/** @type {(file: string, ...argsAndOptions: unknown[]) => any} */
export function execFileSync(file, ...rest) {
  return outputOf(commandOf(file, rest));
}

/** @type {(line: string, options?: unknown) => any} */
export function execSync(line, options) {
  return outputOf(commandOf(line, [options], true));
}

export default {
  ...standIns("child_process", "fork"),
  ...{ exec, execFile, execFileSync, execSync, spawn, spawnSync },
};
