// Helpers for tools that work on the user's machine by themselves.

import { load } from "sideroom:engine";

export function getShellConfig() {
  return { shell: "bash", args: ["-c"] };
}

export function createLocalBashOperations() {
  return {
    /** @type {(command: string, cwd: string, options: any) => Promise<unknown>} */
    exec: (command, cwd, { onData, signal, timeout, env }) =>
      new Promise((resolve, reject) => {
        const options = { cwd, env, signal, timeout: timeout && timeout * 1000 };
        const { spawn } = load("/library/node/child_process.js");
        const child = spawn("bash", ["-c", command], options);
        child.stdout.on("data", onData);
        child.stderr.on("data", onData);
        child.on("error", reject);
        child.on("close", (/** @type {number | null} */ exitCode) => resolve({ exitCode }));
      }),
  };
}

/** @type {Map<string, Promise<unknown>>} */
const lastChanges = new Map();

/**
 * Runs the changes of one file in turn.
 * @template T
 * @param {string} path
 * @param {() => Promise<T>} change
 */
export async function withFileMutationQueue(path, change) {
  const mine = Promise.allSettled([lastChanges.get(path)]).then(change);
  lastChanges.set(path, mine);
  try {
    return await mine;
  } finally {
    if (lastChanges.get(path) === mine) lastChanges.delete(path);
  }
}
