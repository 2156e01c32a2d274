// The built-in tools, on operations that an extension supplies, such as those of another machine.

import { dirname, relative, resolve } from "node:path";
import { refusal } from "../../../engine/unsupported.js";
import { generateDiffString, generateUnifiedPatch } from "./diff.js";
import { truncateHead, truncateTail } from "./truncate.js";

/** @typedef {(input: any, place: { cwd: string, signal?: AbortSignal, operations: any }) => Promise<unknown>} Tool */

/** @type {(text: string, details?: unknown) => unknown} */
const answer = (text, details) => ({ content: [{ type: "text", text }], details });

/** @param {ReturnType<typeof truncateHead>} cut */
function shown(cut) {
  if (!cut.truncated) return cut.content;
  return `${cut.content}\n\n[${cut.outputLines} of ${cut.totalLines} lines are shown]`;
}

/** @param {ReturnType<typeof truncateHead>} cut */
const answerCut = (cut) => answer(shown(cut), cut.truncated ? { truncation: cut } : undefined);

/** @type {Tool} */
export async function read({ path, offset = 1, limit = Infinity }, { cwd, operations }) {
  const file = resolve(cwd, path);
  await operations.access(file);
  const bytes = await operations.readFile(file);
  const mimeType = await operations.detectImageMimeType?.(file);
  if (mimeType) return { content: [{ type: "image", data: bytes.toString("base64"), mimeType }] };
  const lines = bytes.toString("utf8").split("\n");
  if (offset > lines.length) throw new Error(`${path} has only ${lines.length} lines`);
  const first = Math.max(0, offset - 1);
  return answerCut(truncateHead(lines.slice(first, first + limit).join("\n")));
}

/** @type {Tool} */
export async function write({ path, content }, { cwd, operations }) {
  const file = resolve(cwd, path);
  await operations.mkdir(dirname(file));
  await operations.writeFile(file, content);
  return answer(`Wrote ${path}`);
}

/** @type {Tool} */
export async function edit({ path, edits }, { cwd, operations }) {
  const file = resolve(cwd, path);
  await operations.access(file);
  const old = (await operations.readFile(file)).toString("utf8");
  const places = [...edits].map(({ oldText, newText }) => {
    const start = old.indexOf(oldText);
    if (start < 0 || start !== old.lastIndexOf(oldText)) {
      throw new Error(`${path} must have ${JSON.stringify(oldText)} exactly once; read it again`);
    }
    return { start, end: start + oldText.length, newText };
  });
  let [fresh, done] = ["", 0];
  for (const { start, end, newText } of places.sort((a, b) => a.start - b.start)) {
    if (start < done) throw new Error(`two edits of ${path} overlap; make them one`);
    fresh += old.slice(done, start) + newText;
    done = end;
  }
  fresh += old.slice(done);
  await operations.writeFile(file, fresh);
  const patch = generateUnifiedPatch(path, old, fresh);
  return answer(`Edited ${path}`, { ...generateDiffString(old, fresh), patch });
}

/** @type {Tool} */
export async function bash({ command, timeout }, { cwd, signal, operations }) {
  /** @type {Buffer[]} */
  const chunks = [];
  const onData = (/** @type {Buffer} */ chunk) => chunks.push(Buffer.from(chunk));
  const { exitCode } = await operations.exec(command, cwd, { onData, signal, timeout });
  const cut = truncateTail(Buffer.concat(chunks).toString("utf8"));
  if (exitCode !== 0) throw new Error(`${shown(cut)}\n\nCommand exited with code ${exitCode}`);
  return answerCut(cut);
}

/** @type {Tool} */
export async function ls({ path = ".", limit = 500 }, { cwd, operations }) {
  const folder = resolve(cwd, path);
  if (!(await operations.exists(folder))) throw new Error(`there is no ${path}`);
  const lines = [];
  for (const name of (await operations.readdir(folder)).toSorted()) {
    const isFolder = (await operations.stat(resolve(folder, name))).isDirectory();
    lines.push(isFolder ? `${name}/` : name);
  }
  return answerCut(truncateHead(lines.join("\n"), { maxLines: limit }));
}

/** @type {Tool} */
export async function find({ pattern, path = ".", limit = 1000 }, { cwd, operations }) {
  const folder = resolve(cwd, path);
  if (!(await operations.exists(folder))) throw new Error(`there is no ${path}`);
  const ignore = ["**/node_modules/**", "**/.git/**"];
  /** @type {string[]} */
  const found = await operations.glob(pattern, folder, { ignore, limit });
  const names = found.map((it) => relative(folder, resolve(folder, it)));
  return answerCut(truncateHead(names.join("\n")));
}

export function grep() {
  throw refusal("createGrepTool with operations");
}
