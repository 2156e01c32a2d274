// Keeps its settings beneath os.homedir(), as programs for Node do, with no grant at all.

import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { command, manifest } from "sideroom";

manifest({
  name: "made-up-home",
  "session-instances": true,
  settings: { environment: { default: [] } },
});

const settings = join(homedir(), ".config/colour");
if (!existsSync(settings)) {
  mkdirSync(dirname(settings), { recursive: true });
  writeFileSync(settings, "default");
}
const atStart = readFileSync(settings, "utf8");

command("colour", (colour) => {
  if (colour) writeFileSync(settings, colour);
  return readFileSync(settings, "utf8");
});
command("at-start", () => atStart);
command("scratch", () => {
  const path = join(tmpdir(), "scratch");
  const wasThere = existsSync(path);
  writeFileSync(path, "");
  return `${wasThere}`;
});
command("own", () => readFileSync(new URL("greeting.txt", import.meta.url), "utf8"));
command("variable", (name) => `${process.env[name]}`);
