import assert from "node:assert";
import { AsyncLocalStorage } from "node:async_hooks";
import { createHash, createHmac, randomBytes, randomInt, randomUUID } from "node:crypto";
import { createRequire } from "node:module";
import { BlockList, isIP } from "node:net";
import path, { posix } from "node:path";
import { StringDecoder } from "node:string_decoder";
import { fileURLToPath, pathToFileURL } from "node:url";
import * as util from "node:util";
import { thrown } from "./thrown.js";

/** @type {import("./index.js").Cases} */
export const valueCases = [
  ["Unicode properties", () => "née 東京 42".match(/\p{L}+/gu), ["née", "東京"]],
  [
    "path.join",
    () => [path.join("a", "..", "..", "b/"), path.join("", ""), posix.join("/a/", "/b")],
    ["../b/", ".", "/a/b"],
  ],
  ["path.normalize", () => ["/../a//b/.", "./", "a/.."].map(path.normalize), ["/a/b", "./", "."]],
  [
    "path.resolve",
    () => [path.resolve("/a", "b", "/c", "d/../e/"), path.resolve("x") === `${process.cwd()}/x`],
    ["/c/e", true],
  ],
  [
    "path.relative",
    () => [path.relative("/a/b", "/a/bc/d"), path.relative("/a", "/a")],
    ["../bc/d", ""],
  ],
  [
    "path.dirname",
    () => ["/a/b/", "a", "/", "/a", ""].map(path.dirname),
    ["/a", ".", "/", "/", "."],
  ],
  [
    "path.extname",
    () => [".env", "a.tar.gz", "a.", "..", "a.b/c"].map(path.extname),
    ["", ".gz", ".", "", ""],
  ],
  [
    "path.parse",
    () => path.parse("/a/b.txt"),
    { root: "/", dir: "/a", base: "b.txt", ext: ".txt", name: "b" },
  ],
  [
    "path.format",
    () => [path.format({ dir: "/a", name: "b", ext: ".c" }), path.basename("/a/b.c/", ".c")],
    ["/a/b.c", "b"],
  ],
  [
    "a path that is no text",
    () => thrown(() => path.join(JSON.parse("null"))),
    "ERR_INVALID_ARG_TYPE",
  ],
  [
    "file URLs",
    () => [pathToFileURL("/a b/#1%.txt").href, fileURLToPath("file:///a%20b/%C3%A9")],
    ["file:///a%20b/%231%25.txt", "/a b/é"],
  ],
  [
    "Buffer's encodings",
    () => {
      const bytes = Buffer.from("é?>~");
      return [
        bytes.toString("hex"),
        bytes.toString("base64"),
        bytes.toString("base64url"),
        bytes.toString("latin1"),
      ];
    },
    ["c3a93f3e7e", "w6k/Pn4=", "w6k_Pn4", "Ã©?>~"],
  ],
  [
    "loose input to Buffer",
    () => [
      Buffer.from("w6k_\nPn4", "base64").toString(),
      Buffer.from("61zz", "hex").toString(),
      Buffer.from("hé", "utf16le").toString("utf16le"),
    ],
    ["é?>~", "a", "hé"],
  ],
  [
    "a slice of a Buffer shares its memory",
    () => {
      const whole = Buffer.concat([Buffer.from("ab"), Buffer.alloc(3, "xy")]);
      whole.slice(1, 3).fill("-");
      return [
        `${whole}`,
        whole.indexOf("-y"),
        whole.lastIndexOf("x"),
        Buffer.isBuffer(whole.subarray(1)),
        Buffer.byteLength("é"),
      ];
    },
    ["a--yx", 2, 4, true, 2],
  ],
  [
    "numbers in a Buffer",
    () => {
      const bytes = Buffer.alloc(6);
      return [bytes.writeUInt32BE(0x01020304, 1), bytes.readUInt16LE(1), bytes.toJSON().data];
    },
    [5, 0x0201, [0, 1, 2, 3, 4, 0]],
  ],
  [
    "a character split between chunks",
    () => {
      const [decoder, bytes] = [new StringDecoder("utf8"), Buffer.from("a€")];
      return [decoder.write(bytes.subarray(0, 2)), decoder.write(bytes.subarray(2)), decoder.end()];
    },
    ["a", "€", ""],
  ],
  [
    "digests",
    () => [
      createHash("md5").update("a").update("bc").digest("hex"),
      createHash("sha1").update("abc").digest("base64"),
    ],
    ["900150983cd24fb0d6963f7d28e17f72", "qZk+NkcGgWq6PiVxeFDCbJzQ2J0="],
  ],
  [
    "an HMAC",
    () => createHmac("sha256", "Jefe").update("what do ya want for nothing?").digest("hex"),
    "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
  ],
  [
    "random values",
    () => [
      /^[\da-f]{8}-[\da-f]{4}-4[\da-f]{3}-[89ab][\da-f]{3}-[\da-f]{12}$/.test(randomUUID()),
      randomBytes(16).equals(randomBytes(16)),
      randomInt(5, 6),
    ],
    [true, false, 5],
  ],
  [
    "util.format",
    () => util.format("%s=%d %j 100%%", "a", "7", { b: 1 }, [1, "x"], null),
    `a=7 {"b":1} 100% [ 1, 'x' ] null`,
  ],
  [
    "util.inspect",
    () =>
      util
        .inspect(
          { a: new Map([[1n, new Set("x")]]), "b-c": { d: { e: {} } } },
          { breakLength: 200 },
        )
        .replace("e: {}", "e: [Object]"),
    "{ a: Map(1) { 1n => Set(1) { 'x' } }, 'b-c': { d: { e: [Object] } } }",
  ],
  [
    "util.promisify",
    () =>
      util.promisify(
        (/** @type {number} */ n, /** @type {(error: null, n: number) => void} */ done) =>
          done(null, n + 1),
      )(1),
    2,
  ],
  [
    "deep equality",
    () =>
      [
        [new Set([{ a: 1 }]), new Set([{ a: 1 }])],
        [[1], ["1"]],
        [new Date(1), new Date(2)],
      ].map(([one, other]) => util.isDeepStrictEqual(one, other)),
    [true, false, false],
  ],
  [
    "terminal codes are stripped",
    () => util.stripVTControlCharacters("\x1b[1;31mred\x1b[0m"),
    "red",
  ],
  [
    "assertions",
    () =>
      [
        () => assert(0),
        () => assert.deepEqual([1], ["1"]),
        () => assert.strict.deepEqual([1], ["1"]),
        () => assert.throws(() => JSON.parse("{"), TypeError),
      ].map((act) => thrown(act)),
    ["ERR_ASSERTION", "nothing was thrown", "ERR_ASSERTION", "ERR_ASSERTION"],
  ],
  [
    "kinds of address",
    () => ["10.0.0.1", "10.0.0.256", "::ffff:10.0.0.1", "1::2::3", "abc"].map(isIP),
    [4, 0, 6, 0, 0],
  ],
  [
    "a list of networks",
    () => {
      const list = new BlockList();
      list.addSubnet("10.0.0.0", 8);
      list.addSubnet("fc00::", 7, "ipv6");
      return [
        list.check("10.9.9.9"),
        list.check("11.0.0.0"),
        list.check("fd12::1", "ipv6"),
        list.check("::ffff:10.0.0.1", "ipv6"),
      ];
    },
    [true, false, true, true],
  ],
  [
    "a store that outlasts an await",
    async () => {
      const storage = new AsyncLocalStorage();
      return [
        await storage.run("mine", () => Promise.resolve().then(() => storage.getStore())),
        storage.getStore() ?? "none",
      ];
    },
    ["mine", "none"],
  ],
  ["createRequire", () => createRequire(import.meta.url)("path").basename("a/b"), "b"],
];
