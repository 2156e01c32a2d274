// Stands in for the program `pi`, which extensions start for a subagent. Here that is an empty
// fork of the session, which can do no more than the session itself.

import { encode } from "sideroom:engine";
import { refusal } from "../engine/unsupported.js";
import fs from "../node/fs.js";
import { cwd, inWorkspace } from "../node/internal/places.js";
import { standIns } from "../node/internal/programs.js";
import { resolve } from "../node/path.js";
import { Failure } from "../sdk/failure.js";
import { Converter } from "./messages.js";
import { nameOf, toPiModel } from "./models.js";
import { session } from "./session.js";

const WITH_VALUE = ["--mode", "--model", "--provider", "--thinking", "--tools"];
const PROMPTS = ["--system-prompt", "--append-system-prompt"];
const SWITCHES = [
  ...["-p", "--print", "--no-session", "--no-tools", "--no-extensions"],
  ...["--no-skills", "--no-prompt-templates", "--no-themes"],
];
const CHANGING_TOOLS = ["write", "edit", "bash"];

export function standInForPi() {
  standIns.set("pi", runSubagent);
}

/**
 * An unknown option fails, since it may have been meant to restrict the subagent.
 * @param {string[]} args
 */
function parse(args) {
  /** @type {Record<string, string | undefined>} */
  const options = {};
  const [instructions, words, rest] = [[""], [""], [...args]];
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (WITH_VALUE.includes(word)) options[word] = rest.shift();
    else if (SWITCHES.includes(word)) options[word] = "yes";
    else if (PROMPTS.includes(word)) instructions.push(textOrFile(rest.shift() ?? ""));
    else if (word.startsWith("-")) throw refusal(`Starting pi with ${word}`);
    else words.push(word.startsWith("@") ? textOrFile(word.slice(1)) : word);
  }
  const mode = options["--mode"] ?? "text";
  if (!["text", "json"].includes(mode)) throw refusal(`Starting pi with --mode ${mode}`);
  return { options, instructions: instructions.join("\n\n").trim(), task: words.join("\n").trim() };
}

/** @param {string} value */
function textOrFile(value) {
  const isFile = /^\S+$/.test(value) && fs.existsSync(value);
  return isFile ? String(fs.readFileSync(value, "utf8")) : value;
}

/**
 * @param {string[]} args
 * @param {{ cwd?: string, input?: string | Uint8Array }} setting
 */
function runSubagent(args, { cwd: folder = ".", input = "" }) {
  if (inWorkspace(resolve(folder)) !== cwd()) throw refusal("Starting pi in another folder");
  const { options, instructions, task } = parse(args);
  const tools = options["--tools"]?.split(",");
  const named = [options["--provider"], options["--model"]].filter(Boolean).join("/");
  const limited = tools || options["--no-extensions"] ? "built-in" : "all";
  const fork = session().fork({
    ephemeral: true,
    cut: "empty",
    model: named.includes("/") ? nameOf(toPiModel(named)) : undefined,
    boundary: instructions || undefined,
    tools: options["--no-tools"] ? "none" : limited,
    mode: tools?.some((name) => CHANGING_TOOLS.includes(name)) === false ? "read-only" : undefined,
  });
  try {
    const answer = fork.ask(`${Buffer.from(input)}\n${task}`.trim());
    const printed = options["--mode"] === "json" ? asEvents(fork) : answer;
    return { status: 0, stdout: encode(`${printed}\n`), stderr: encode("") };
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return { status: 1, stdout: encode(""), stderr: encode(error.message) };
  } finally {
    fork.close();
  }
}

/** @param {import("../sdk/sessions.js").Session} fork */
function asEvents(fork) {
  const converter = new Converter(toPiModel(fork.model));
  const spoken = [...fork.newestFirst()].reverse().filter(({ role }) => role !== "notice");
  const messages = spoken.map((message) => converter.convert(message));
  const ended = messages.map((message) => ({ type: "message_end", message }));
  const events = [{ type: "agent_start" }, ...ended, { type: "agent_end", messages }];
  return events.map((event) => JSON.stringify(event)).join("\n");
}
