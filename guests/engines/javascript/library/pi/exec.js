// `pi.exec`.

import { decode } from "sideroom:engine";
import { run } from "../node/internal/programs.js";
import { NotFound, TimedOut } from "../sdk/failure.js";

/**
 * A refusal throws, since a guard would take an exit code for the program's own answer.
 * @param {string} program
 * @param {string[]} [args]
 * @param {{ cwd?: string, timeout?: number, signal?: AbortSignal }} [options]
 */
export async function exec(program, args = [], { cwd, timeout, signal } = {}) {
  const unfinished = { stdout: "", stderr: "", code: 1, killed: true, truncated: false };
  if (signal?.aborted) return unfinished;
  try {
    const { status, stdout, stderr } = run(program, args, { cwd, timeoutMs: timeout });
    const output = { stdout: decode(stdout), stderr: decode(stderr) };
    return { ...output, code: status, killed: false, truncated: false };
  } catch (error) {
    if (error instanceof TimedOut) return { ...unfinished, stderr: error.message };
    if (error instanceof NotFound) return { ...unfinished, stderr: error.message, killed: false };
    throw error;
  }
}
