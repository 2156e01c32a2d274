// Fetches pi's examples from npm into an ignored folder.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const VERSION = "1.11.0";
const INTEGRITY =
  "sha512-fbrXgetaUwe5gn6rU4KUe5kzqZOzuupjmerbTNCa+0KPtkdJpVUkQEMC1WF93T1zT6qC+oOk961uUFKv24WbPA==";
const WITH_PACKAGES = ["with-deps", "custom-provider-anthropic", "gondolin"];

/** Returns the folder that holds them. */
export function fetchExamples(build) {
  const folder = join(build, `pi-${VERSION}`);
  const examples = join(folder, "package/examples/extensions");
  const finished = join(folder, "fetched");
  if (existsSync(finished)) return examples;

  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const npm = (cwd, ...words) =>
    execFileSync("npm", [...words, "--ignore-scripts", "--loglevel=error"], { cwd });
  const name = `@earendil-works/pi-coding-agent@${VERSION}`;
  const [{ filename, integrity }] = JSON.parse(npm(folder, "pack", name, "--json"));
  if (integrity !== INTEGRITY) throw new Error(`${name} has ${integrity}, not ${INTEGRITY}`);
  execFileSync("tar", ["xzf", filename, "package/examples/extensions"], { cwd: folder });
  for (const example of WITH_PACKAGES) {
    npm(join(examples, example), "ci", "--omit=dev", "--omit=optional", "--no-audit", "--no-fund");
  }
  writeFileSync(finished, "");
  return examples;
}
