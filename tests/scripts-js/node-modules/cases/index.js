import { tmpdir } from "node:os";
import { fileCases } from "./files.js";
import { programCases } from "./programs.js";
import { streamCases } from "./streams.js";
import { valueCases } from "./values.js";
import { webCases } from "./web.js";

/** @typedef {[name: string, act: () => unknown, expected: unknown][]} Cases */

/** @type {Record<string, () => Cases>} */
export const GROUPS = {
  values: () => valueCases,
  web: () => webCases,
  streams: () => streamCases,
  "workspace-files": () => fileCases("cases-"),
  "temporary-files": () => fileCases(`${tmpdir()}/cases-`),
  programs: () => programCases,
};

/**
 * Gives the number of cases that passed, and then a line for each other.
 * @param {string} group
 */
export async function play(group) {
  const cases = GROUPS[group]?.() ?? [];
  const failures = [];
  for (const [name, act, expected] of cases) {
    const got = await Promise.resolve()
      .then(act)
      .then(JSON.stringify, (error) => `${error} ${error?.stack}`);
    if (got !== JSON.stringify(expected)) failures.push(`${name}: got ${got}`);
  }
  return [`${cases.length - failures.length} passed`, ...failures].join("\n");
}
