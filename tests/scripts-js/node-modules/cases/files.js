import { once } from "node:events";
import fs from "node:fs";
import * as promises from "node:fs/promises";
import { pipeline } from "node:stream/promises";
import { pathToFileURL } from "node:url";
import { promisify } from "node:util";
import { thrown } from "./thrown.js";

/**
 * Each case goes on from the one before.
 * @param {string} prefix
 * @returns {import("./index.js").Cases}
 */
export function fileCases(prefix) {
  const root = fs.mkdtempSync(prefix);
  const [note, folder, absent] = [`${root}/note.txt`, `${root}/a`, `${root}/absent`];
  return [
    [
      "writing and appending",
      () => {
        fs.writeFileSync(note, "one\n");
        fs.appendFileSync(note, Buffer.from("twö\n"));
        return [fs.readFileSync(note, "utf8"), fs.readFileSync(pathToFileURL(note)).length];
      },
      ["one\ntwö\n", 9],
    ],
    [
      "stat",
      () => {
        const stats = fs.statSync(note);
        return [
          stats.isFile(),
          stats.size,
          Math.abs(Date.now() - +stats.mtime) < 60_000,
          fs.lstatSync(root).isDirectory(),
          fs.existsSync(absent),
        ];
      },
      [true, 9, true, true, false],
    ],
    [
      "an empty folder",
      () => {
        fs.mkdirSync(`${folder}/b`, { recursive: true });
        return [
          fs.readdirSync(`${folder}/b`),
          fs.readdirSync(root, { withFileTypes: true }).map((it) => [it.name, it.isDirectory()]),
        ];
      },
      [
        [],
        [
          ["a", true],
          ["note.txt", false],
        ],
      ],
    ],
    [
      "errors' codes",
      () =>
        [
          () => fs.readFileSync(absent),
          () => fs.readFileSync(folder),
          () => fs.readdirSync(note),
          () => fs.readdirSync(absent),
          () => fs.mkdirSync(folder),
          () => fs.mkdirSync(`${absent}/deep`),
          () => fs.writeFileSync(note, "", { flag: "wx" }),
          () => fs.rmdirSync(folder),
          () => fs.unlinkSync(absent),
          () => fs.closeSync(9999),
        ].map((act) => thrown(act)),
      "ENOENT EISDIR ENOTDIR ENOENT EEXIST ENOENT EEXIST ENOTEMPTY ENOENT EBADF".split(" "),
    ],
    [
      "an error's words",
      () => thrown(() => fs.readFileSync(absent), "message"),
      `ENOENT: no such file or directory, open '${absent}'`,
    ],
    [
      "promises",
      async () => {
        await promises.copyFile(note, `${folder}/copy`);
        await promises.rename(`${folder}/copy`, `${folder}/b/moved`);
        return [
          (await promises.readdir(root, { recursive: true })).sort(),
          await promises.access(absent).catch((error) => error.code),
        ];
      },
      [["a", "a/b", "a/b/moved", "note.txt"], "ENOENT"],
    ],
    [
      "callbacks",
      async () => [
        await promisify(fs.readFile)(note, "utf8"),
        await promisify(fs.stat)(absent).catch((error) => error.code),
      ],
      ["one\ntwö\n", "ENOENT"],
    ],
    [
      "descriptors",
      async () => {
        const [descriptor, part] = [fs.openSync(note, "r+"), Buffer.alloc(2)];
        fs.writeSync(descriptor, "ON");
        const count = fs.readSync(descriptor, part, 0, 2, null);
        fs.closeSync(descriptor);
        const handle = await promises.open(note);
        const text = await handle.readFile("utf8");
        await handle.close();
        return [count, `${part}`, text];
      },
      [2, "e\n", "ONe\ntwö\n"],
    ],
    [
      "streams",
      async () => {
        await pipeline(
          fs.createReadStream(note, { start: 1, end: 2 }),
          fs.createWriteStream(`${root}/part`),
        );
        return fs.readFileSync(`${root}/part`, "utf8");
      },
      "Ne",
    ],
    [
      "watching",
      async () => {
        const watcher = fs.watch(note);
        setTimeout(() => fs.appendFileSync(note, "three\n"));
        return once(watcher, "change").finally(() => watcher.close());
      },
      ["change", "note.txt"],
    ],
    [
      "removing a tree",
      () => {
        fs.rmSync(root, { recursive: true });
        fs.rmSync(root, { force: true });
        return fs.existsSync(root);
      },
      false,
    ],
  ];
}
