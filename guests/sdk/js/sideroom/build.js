// Makes .build/component.wasm. `sideroom plugin build` runs this in the project's folder.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { SourceMap } from "node:module";
import { join, relative, resolve } from "node:path";
// @ts-expect-error: it has no types. It is the path of this platform's program.
import wizer from "@bytecodealliance/wizer";
import { build } from "esbuild";
import { parse } from "smol-toml";
import { BUNDLE, placesIn } from "./src/origins.js";

const sdk = ".build/sdk/sideroom";
const wit = ".build/wit";

/**
 * Ends the build if jco fails.
 * @param {string[]} args
 * @param {import("./src/origins.js").Origins} [origins]
 */
function jco(args, origins = {}) {
  const { status, stderr } = spawnSync(process.execPath, ["node_modules/.bin/jco", ...args], {
    encoding: "utf8",
  });
  if (status === 0) return;
  console.error([stderr.trim(), ...placesIn(stderr, origins)].join("\n  at "));
  process.exit(1);
}

/** The host's interfaces, for editors and tsc. They take seconds, so only a new WIT makes them. */
function declareTypes() {
  const hash = createHash("sha256");
  for (const file of readdirSync(wit).sort()) hash.update(readFileSync(join(wit, file)));
  const stamp = `.build/types/${hash.digest("hex")}`;
  if (existsSync(stamp)) return;
  rmSync(".build/types", { recursive: true, force: true });
  jco(["guest-types", wit, "--world-name=plugin", "--out-dir=.build/types"]);
  writeFileSync(stamp, "");
}

/** The plugin, the SDK and their packages as one module, whose first line is left free. */
async function bundle() {
  const manifest = parse(readFileSync("plugin.toml", "utf8").replace(/^\uFEFF/, ""));
  const contents = `
    import "./plugin.js";
    import { checkClaims } from "./${sdk}/src/registry.js";
    export * from "./${sdk}/src/exports.js";
    checkClaims(${JSON.stringify(manifest)});`;
  const { outputFiles } = await build({
    stdin: { contents, resolveDir: ".", sourcefile: ".build/entry.js" },
    // A tsconfig.json further up must not lead to a second copy.
    alias: { sideroom: `./${sdk}/src/index.js` },
    banner: { js: "//" },
    bundle: true,
    external: ["sideroom:*"],
    format: "esm",
    outfile: BUNDLE,
    sourcemap: "external",
    target: "es2022",
    write: false,
  }).catch(() => process.exit(1)); // esbuild has printed why.
  const [map, code] = outputFiles.map((file) => file.text);
  return { map: new SourceMap(JSON.parse(map ?? "")), lines: (code ?? "").split("\n") };
}

/**
 * @param {SourceMap} map
 * @param {string[]} lines
 */
function findOrigins(map, lines) {
  /** @type {import("./src/origins.js").Origins} */
  const origins = {};
  for (const [index, line] of lines.entries()) {
    const entry = map.findEntry(index, line.search(/\S|$/));
    if ("originalSource" in entry && !/(^|\/)(\.build|node_modules)\//.test(entry.originalSource)) {
      origins[index + 1] = `${entry.originalSource}:${entry.originalLine + 1}`;
    }
  }
  return origins;
}

/** Wizer is started with no environment, and then wants a cache in the home, which is read-only. */
function wizerWithOwnCache() {
  const program = relative(".build", wizer);
  const script = `#!/bin/sh\nexport HOME="\${0%/*}"\nexec "$HOME/${program}" "$@"\n`;
  writeFileSync(".build/wizer", script, { mode: 0o755 });
  return `--wizer-bin=${resolve(".build/wizer")}`;
}

declareTypes();
const { map, lines } = await bundle();
const origins = findOrigins(map, lines);
lines[0] = `globalThis.sideroomOrigins = ${JSON.stringify(origins)};`;
writeFileSync(join(".build", BUNDLE), lines.join("\n"));

const world = [`--wit=${wit}`, "--world-name=guest", "--disable=http", "--disable=fetch-event"];
const options = [...world, wizerWithOwnCache(), "--out=.build/component.wasm"];
jco(["componentize", join(".build", BUNDLE), ...options], origins);
