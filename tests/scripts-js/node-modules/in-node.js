// Plays the same cases in the real Node, so that they expect what it does.

import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { GROUPS, play } from "./cases/index.js";

const workspace = mkdtempSync(`${tmpdir()}/cases-`);
process.chdir(workspace);
for (const group of Object.keys(GROUPS)) {
  const result = await play(group);
  console.log(`${group}: ${result}`);
  if (!/^\d+ passed$/.test(result)) process.exitCode = 1;
}
rmSync(workspace, { recursive: true });
