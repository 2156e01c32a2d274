// A program cannot see the script's packed files or its made-up folders, so it is given copies.

import * as exec from "../../../sdk/exec.js";
import { Failure } from "../../../sdk/failure.js";
import { Scope, Stored } from "../../../sdk/storage.js";
import { extname } from "../../path.js";
import { need } from "../grants.js";
import { cwd, isWithin } from "../places.js";
import { at } from "./volumes.js";

/** The folder lasts, so the copies take turns with this many names. */
const COPIES = 64;
const lastCopy = new Stored(Scope.memory(), "/sandbox/last-copy", 0);

/**
 * The path of a copy in the programs' data folder, or `path` itself if it names no such file.
 * @param {string} path
 */
export function handOver(path) {
  const isOwn = (/** @type {string} */ it) =>
    /^\/(plugin|sandbox)\//.test(it) && !isWithin(it, cwd());
  const content = at("open", path, (volume, whole) =>
    isOwn(whole) ? volume.read(whole) : undefined,
  );
  if (!content) return path;
  // Only a program can write there.
  need("exec:tee");
  const copy = `${exec.dataFolder()}/copy-${lastCopy.update((it) => (it + 1) % COPIES)}${extname(path)}`;
  const { status } = exec.run("tee", [copy], { stdin: content });
  if (status !== 0) throw new Failure(`${path} could not be copied for the program`);
  return copy;
}
