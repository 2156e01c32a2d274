import { exec, execFile, execFileSync, execSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { promisify } from "node:util";
import { thrown } from "./thrown.js";

/** @type {import("./index.js").Cases} */
export const programCases = [
  ["a line for the shell", () => execSync("echo one | tr a-z A-Z").toString(), "ONE\n"],
  [
    "arguments that no shell reads",
    () => execFileSync("printf", ["%s", "$HOME; *"], { encoding: "utf8" }),
    "$HOME; *",
  ],
  ["a status that is thrown", () => thrown(() => execSync("exit 3"), "status"), 3],
  [
    "input, variables and both outputs",
    () => {
      const options = { input: "in ", env: { ...process.env, WORD: "out" } };
      const { status, stdout, stderr } = spawnSync(
        "sh",
        ["-c", "cat; echo $WORD; echo bad >&2; exit 2"],
        options,
      );
      return [status, `${stdout}`, `${stderr}`];
    },
    [2, "in out\n", "bad\n"],
  ],
  [
    "a time limit",
    () => thrown(() => execFileSync("sleep", ["30"], { timeout: 100 })),
    "ETIMEDOUT",
  ],
  [
    "a missing program",
    async () => [
      Reflect.get(spawnSync("no-such-program").error ?? {}, "code"),
      (await once(spawn("no-such-program"), "error"))[0].code,
    ],
    ["ENOENT", "ENOENT"],
  ],
  [
    "a temporary file as an argument",
    () => {
      const path = `${tmpdir()}/${crypto.randomUUID()}.txt`;
      writeFileSync(path, "handed over");
      const output = execFileSync("cat", [path], { encoding: "utf8" });
      rmSync(path);
      return output;
    },
    "handed over",
  ],
  ["promisified", () => promisify(execFile)("printf", ["hi"]), { stdout: "hi", stderr: "" }],
  [
    "a promisified failure",
    () => promisify(exec)("echo no >&2; exit 4").catch((error) => [error.code, error.stderr]),
    [4, "no\n"],
  ],
  [
    "a conversation",
    async () => {
      const child = spawn("cat");
      const lines = createInterface({ input: child.stdout });
      child.stdin.write("ping\n");
      const [first] = await once(lines, "line");
      child.stdin.end(`${first} again\n`);
      return Promise.all([once(lines, "line"), once(child, "close")]);
    },
    [["ping again"], [0, null]],
  ],
  [
    "errors come before the close",
    async () => {
      const child = spawn("sh", ["-c", "echo bad >&2; exit 5"], {
        stdio: ["ignore", "pipe", "pipe"],
      });
      let errors = "";
      child.stderr.on("data", (chunk) => {
        errors += chunk;
      });
      return [await once(child, "close"), errors];
    },
    [[5, null], "bad\n"],
  ],
  [
    "killed by a timer",
    () => {
      const child = spawn("sleep", ["30"]);
      setTimeout(() => process.kill(Number(child.pid)), 20);
      return once(child, "exit");
    },
    [null, "SIGTERM"],
  ],
];
