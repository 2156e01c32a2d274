// Tries what its manifest does not grant.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { command, manifest } from "sideroom";

manifest({ name: "denied", files: { read: ["open/**"] } });

const seenAtTopLevel = existsSync("open/note.txt");

command("read", (path) => readFileSync(path, "utf8"));
command("write", (path) => `${writeFileSync(path, "changed")}`);
command("run", (path) => `${execFileSync("touch", [path])}`);
command("spawn", async (path) => (await once(spawn("touch", [path]), "error"))[0].code);
command("fetch", async (url) => (await fetch(url)).text());
command("link", () => `${symlinkSync("a", "b")}`);
command("look", () => {
  console.warn("looked at %s", "open/note.txt", { twice: true });
  return JSON.stringify([seenAtTopLevel, existsSync("open/note.txt"), Object.keys(process.env)]);
});
