import { readFileSync } from "node:fs";
import { join } from "node:path";

const REPOSITORY = join(import.meta.dirname, "../../../..");
const FIXTURE = join(REPOSITORY, "bundle/fixtures/bare.wasm");
const SECTION = "sideroom:manifest";

/** Does as its command `/probe` tells it. */
export const PROBE = join(REPOSITORY, "bundle/fixtures/probe.wasm");

/** Draws the JSON that its command `/canvas` is given. */
export const CANVAS = join(REPOSITORY, "bundle/fixtures/canvas.wasm");

/** Built with no SDK against the first WIT. It has one panel. */
export const FROZEN = join(REPOSITORY, "tests/frozen/plugin.wasm");

/** The manifest of a plugin whose command `/notes name` gives its setting `name`. */
export function manifest(version: string, more = "") {
  return `name = "notes"
version = "${version}"
description = "Keeps notes, and files them as tickets"
commands = [{ name = "notes" }]
${more}

[settings.name]
default = "notes ${version}"
description = "What it calls itself"
`;
}

/** A real guest, with this manifest in the place of its own. */
export function component(toml: string) {
  const bytes = readFileSync(FIXTURE);
  // Renaming its own section keeps all the lengths around it right.
  for (let at = bytes.indexOf(SECTION); at >= 0; at = bytes.indexOf(SECTION, at)) {
    bytes.write("x", at);
  }
  const content = Buffer.concat([leb128(SECTION.length), Buffer.from(SECTION + toml)]);
  return Buffer.concat([bytes, Buffer.of(0), leb128(content.length), content]);
}

function leb128(value: number): Buffer {
  if (value < 128) return Buffer.of(value);
  return Buffer.concat([Buffer.of((value & 127) | 128), leb128(value >> 7)]);
}
