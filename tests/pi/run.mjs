// Runs pi's examples unchanged, and fails unless each has the result that docs/pi.md lists.
//
//     node tests/pi/run.mjs [--verbose] [NAME…]
//
// NAME.toml and NAME.*.toml assert what an example is for. For one that does not pass,
// NAME.short.toml asserts how far it gets, or NAME.short.txt holds what `plugin check` says of it.
// Each layer/NAME.ts is an extension of our own, for what no example shows, and must pass.

import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { fetchExamples } from "./examples.mjs";
import { startModel } from "./model.mjs";

const EXAMPLES = 60;
const LEAST_PASSING = 50;
/** Long enough to compile the engine in a debug build. */
const LONGEST_RUN_MS = 120_000;
/** The providers that scenarios and examples name. All are the scripted model. */
const PROVIDERS = ["mock", "google", "openai-codex"];

const here = dirname(fileURLToPath(import.meta.url));
const root = join(here, "../..");
const target = process.env.CARGO_TARGET_DIR ?? join(root, "target");
const binary = resolve(process.env.SIDEROOM_BIN ?? join(target, "debug/sideroom"));
const flags = process.argv.slice(2).filter((word) => word === "--verbose");
const chosen = process.argv.slice(2).filter((word) => word !== "--verbose");

if (!fs.existsSync(binary)) throw new Error(`${binary} is missing; build it, or set SIDEROOM_BIN`);
const examples = fetchExamples(join(here, ".build"));
const modelUrl = await startModel();
const scratch = fs.mkdtempSync(join(tmpdir(), "pi-suite-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));
const env = { SIDEROOM_HOME: join(scratch, "home"), ...process.env };
env.PATH = `${join(here, "bin")}:${env.PATH}`;

async function sideroom(...words) {
  const child = spawn(binary, words, {
    cwd: scratch,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    timeout: LONGEST_RUN_MS,
  });
  const ended = once(child, "close");
  const printed = await Promise.all([text(child.stdout), text(child.stderr)]);
  return { holds: (await ended)[0] === 0, output: printed.join("") };
}

/** Copies a scenario, with the scripted model's address filled in. */
function prepare(file) {
  let scenario = fs.readFileSync(file, "utf8").replaceAll("{{model-url}}", modelUrl);
  if (scenario.includes("mock/")) {
    const config = PROVIDERS.map((name) => `[providers.${name}]\nbase_url = "${modelUrl}"\n`);
    const line = `"../home/config.toml" = ${JSON.stringify(config.join(""))}`;
    if (!/^\[files\]$/m.test(scenario)) scenario += "\n[files]\n";
    scenario = scenario.replace(/^\[files\]\n/m, (head) => `${head}${line}\n`);
  }
  const copy = join(scratch, basename(file));
  fs.writeFileSync(copy, scenario);
  return copy;
}

function scenariosOf(folder, name) {
  const files = fs.readdirSync(folder).filter((file) => file.startsWith(`${name}.`));
  return files.filter((file) => file.endsWith(".toml")).map((file) => join(folder, file));
}

async function play(component, scenarios) {
  if (scenarios.length === 0) return { holds: false, output: "It has no scenario.\n" };
  // A scenario can name a second extension, which lies beside it.
  const others = scenarios.flatMap((file) => {
    const [, other] = /^# Beside it: (\S+)$/m.exec(fs.readFileSync(file, "utf8")) ?? [];
    return other ? ["--plugin", join(dirname(file), other)] : [];
  });
  const files = scenarios.map(prepare);
  return sideroom("plugin", "test", ...flags, "--component", component, ...others, ...files);
}

async function judgeExample(name, passes) {
  const script = join(examples, `${name}.ts`);
  const component = fs.existsSync(script) ? script : join(examples, name);
  const scenarios = scenariosOf(here, name);
  const said = join(here, `${name}.short.txt`);
  const fallsShort = fs.existsSync(said) || scenarios.some((file) => file.endsWith(".short.toml"));
  if (passes === fallsShort) {
    return { holds: false, output: "docs/pi.md and its scenarios disagree on its result.\n" };
  }
  if (!fs.existsSync(said)) return play(component, scenarios);
  const { output } = await sideroom("plugin", "check", "--component", component);
  return { holds: output.includes(fs.readFileSync(said, "utf8").trim()), output };
}

const manual = fs.readFileSync(join(root, "docs/pi.md"), "utf8");
const rows = [...manual.matchAll(/^\| ([a-z-]+) \| (passes|fails|not shown) \|/gm)];
const listed = new Map(rows.map(([, name, result]) => [name, result]));
const passing = [...listed.values()].filter((result) => result === "passes").length;
if (listed.size !== EXAMPLES || passing < LEAST_PASSING || !manual.includes(`${passing} pass`)) {
  const wanted = `${EXAMPLES} examples and say how many pass, at least ${LEAST_PASSING}`;
  throw new Error(`docs/pi.md must list ${wanted}; it has ${listed.size}, and ${passing} pass`);
}

const layer = join(here, "layer");
const own = fs.readdirSync(layer).flatMap((file) => /^([a-z-]+)\.toml$/.exec(file)?.[1] ?? []);
const wrong = [];
for (const name of chosen.length > 0 ? chosen : [...listed.keys(), ...own]) {
  const result = listed.get(name) ?? "passes";
  const { holds, output } = listed.has(name)
    ? await judgeExample(name, result === "passes")
    : await play(join(layer, `${name}.ts`), scenariosOf(layer, name));
  console.log(holds ? `ok     ${name}: ${result}` : `WRONG  ${name}: listed as "${result}"`);
  if (!holds || flags.length > 0) console.log(output.replace(/^/gm, "       "));
  if (!holds) wrong.push(name);
}
console.log(wrong.length > 0 ? `Not as listed: ${wrong.join(" ")}` : "All results are as listed.");
process.exitCode = wrong.length > 0 ? 1 : 0;
