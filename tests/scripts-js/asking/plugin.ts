// Declares one folder, and has the user asked at each first use.

import { execSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, watch, writeFileSync } from "node:fs";
import { command, manifest, tool } from "sideroom";

manifest({ name: "asking", "asks-at-first-use": true, files: { read: ["open/**"] } });

command("read", (path) => readFileSync(path, "utf8"));
command("write", (path) => {
  writeFileSync(path, "written");
  return "done";
});
command("shell", (line) => execSync(line, { encoding: "utf8" }));
command("list", (path) => readdirSync(path).join());
command("watch", (path) => `${watch(path).close()}`);
command("exists", (path) => `${existsSync(path)}`);
tool("insist", {
  description: "Looks for a file three times",
  run: () => [1, 2, 3].map(() => existsSync("note.txt")).join(),
});
