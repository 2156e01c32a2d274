// Runs Sideroom's own tools for the extension.

/** @import { Output } from "../sdk/tools.js" */

import { need } from "../node/internal/grants.js";
import { inWorkspace } from "../node/internal/places.js";
import * as files from "../sdk/files.js";
import * as tools from "../sdk/tools.js";
import { fromPiInput, fromPiName } from "./tool-names.js";
import { toPiResult } from "./tool-results.js";

/** @type {{ name: string, take: (args: object) => Promise<Output> } | undefined} */
let offer;

/**
 * While an override runs, its first call of the tool that it replaces can be the model's own
 * call. That keeps the approval, the diff and the images, and needs no permission.
 * @param {typeof offer} made
 */
export function offerPendingCall(made) {
  offer = made;
}

/**
 * As in pi, a call that fails throws.
 * @param {string} piName
 * @param {Record<string, any>} input
 */
export async function callBuiltIn(piName, input) {
  const placed = { ...input };
  for (const key of ["path", "workdir"]) placed[key] &&= inWorkspace(placed[key]);
  if (piName === "ls") return list(placed.path ?? ".");
  const name = fromPiName(piName);
  const calls = fromPiInput(piName, placed);
  const pending = offer?.name === name && calls.length === 1 ? offer : undefined;
  const texts = [];
  for (const args of calls) {
    if (pending) offer = undefined;
    else need("call-tools");
    const { text, isError } = pending ? await pending.take(args) : tools.call(name, args);
    if (isError) throw new Error(text);
    texts.push(text);
  }
  return toPiResult({ text: texts.join("\n") });
}

/** @param {string} path */
function list(path) {
  need("read:**");
  const names = files.listFolder(path).map(({ name, isFolder }) => (isFolder ? `${name}/` : name));
  return toPiResult({ text: names.join("\n") || "The folder is empty." });
}
