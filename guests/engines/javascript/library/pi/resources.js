// The event `resources_discover`. Each skill and prompt template that it names becomes a command.

import fs from "../node/fs.js";
import { cwd } from "../node/internal/places.js";
import { basename, dirname } from "../node/path.js";
import { emit } from "./emit.js";
import { extension } from "./extension.js";
import { sendUserMessage } from "./sending.js";

export function discover() {
  return emit({ type: "resources_discover", cwd: cwd(), reason: "startup" }, (found) => {
    for (const path of (found?.promptPaths ?? []).flatMap(markdownFiles)) {
      const { fields, body } = parse(path);
      offer(basename(path, ".md"), fields.description, (rest) => fillIn(body, rest));
    }
    for (const path of (found?.skillPaths ?? []).flatMap(skillFiles)) {
      const { fields, body } = parse(path);
      const name = `skill:${fields.name ?? basename(dirname(path))}`;
      offer(name, fields.description, (rest) => `${body}\n\n${rest}`.trim());
    }
  });
}

/**
 * @param {string} name
 * @param {string | undefined} description
 * @param {(rest: string) => string} write
 */
function offer(name, description, write) {
  if (extension.commands.has(name)) return;
  extension.commands.set(name, { description, handler: (rest) => sendUserMessage(write(rest)) });
}

/**
 * @param {string} path
 * @returns {string[]}
 */
function inside(path) {
  if (!fs.existsSync(path) || !fs.statSync(path)?.isDirectory()) return [];
  return fs.readdirSync(path).map((/** @type {unknown} */ name) => `${path}/${name}`);
}

/** @param {string} path */
function markdownFiles(path) {
  return [path, ...inside(path)].filter((it) => it.endsWith(".md"));
}

/** @param {string} path */
function skillFiles(path) {
  if (path.endsWith(".md")) return [path];
  const candidates = [path, ...inside(path)].map((folder) => `${folder}/SKILL.md`);
  return candidates.filter((it) => fs.existsSync(it));
}

/** @param {string} path */
function parse(path) {
  const text = String(fs.readFileSync(path, "utf8"));
  const [whole = "", head = ""] = /^---\r?\n([\s\S]*?)\r?\n---/.exec(text) ?? [];
  const pairs = [...head.matchAll(/^(\w+):\s*["']?(.*?)["']?\s*$/gm)];
  /** @type {Record<string, string | undefined>} */
  const fields = Object.fromEntries(pairs.map(([, key, value]) => [key, value]));
  return { fields, body: text.slice(whole.length).trim() };
}

/**
 * @param {string} template
 * @param {string} rest
 */
function fillIn(template, rest) {
  const words = [...rest.matchAll(/"([^"]*)"|\S+/g)].map(([word, quoted]) => quoted ?? word);
  return template.replace(/\$(ARGUMENTS|@|\d+)/g, (_, key) =>
    /\d/.test(key) ? (words[Number(key) - 1] ?? "") : rest,
  );
}
