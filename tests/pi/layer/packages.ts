// Checks the stand-ins for pi's packages. Each check is a command's argument.

import { deepStrictEqual as same } from "node:assert";
import { createAssistantMessageEventStream, parseStreamingJson } from "@earendil-works/pi-ai";
import {
  createEditTool,
  generateUnifiedPatch,
  parseFrontmatter,
  truncateHead,
  truncateTail,
} from "@earendil-works/pi-coding-agent";
import { Key, matchesKey, Text, visibleWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import { Type } from "typebox";
import { Value } from "typebox/value";

const checks = {
  schemas() {
    const schema = Type.Object({
      count: Type.Integer({ minimum: 1 }),
      mode: Type.Optional(Type.Union([Type.Literal("a"), Type.Literal("b")], { default: "a" })),
    });
    same(schema.required, ["count"]);
    same(Value.Parse(schema, { count: "2", other: 1 }), { count: 2, mode: "a" });
    const faults = Value.Errors(schema, { count: 0, mode: "c" }).map((it) => it.instancePath);
    same(faults, ["/count", "/mode"]);
  },
  text() {
    class Title extends Text {}
    same(new Title("one two", 1, 0).render(6), [" one  ", " two  "]);
    same(new Title() instanceof Text, true);
    same(visibleWidth("\x1b[31m日本\x1b[39m 👨‍👩‍👧"), 7);
    same(wrapTextWithAnsi("\x1b[31mab cd\x1b[39m", 2), ["\x1b[31mab\x1b[0m", "\x1b[31mcd\x1b[39m"]);
    same([matchesKey("\x03", Key.ctrl("c")), matchesKey("c", Key.ctrl("c"))], [true, false]);
  },
  truncation() {
    same(truncateHead("a\nb\nc", { maxLines: 2 }).content, "a\nb");
    same(truncateTail("a\nb\nc", { maxBytes: 3 }).content, "b\nc");
    same(truncateTail("ééé", { maxBytes: 3 }).content, "é");
  },
  frontmatter() {
    const head = "name: 'a: b'\ntools: [read, 2]\nsteps:\n- run: x\n  on: true\nnote: >-\n  c\n  d";
    same(parseFrontmatter(`---\n${head}\n---\nBody`), {
      frontmatter: {
        name: "a: b",
        tools: ["read", 2],
        steps: [{ run: "x", on: true }],
        note: "c d",
      },
      body: "Body",
    });
  },
  async operations() {
    let text = "a\nb\nc\n";
    const operations = {
      access: async () => {},
      readFile: async () => Buffer.from(text),
      writeFile: async (_path: string, fresh: string) => {
        text = fresh;
      },
    };
    const input = { path: "f", edits: [{ oldText: "b", newText: "$&" }] };
    const { details } = await createEditTool("/far", { operations }).execute("1", input);
    same([text, details.diff], ["a\n$&\nc\n", " 1 a\n-2 b\n+2 $&\n 3 c"]);
    same(generateUnifiedPatch("f", "", "a\n"), "--- f\n+++ f\n@@ -0,0 +1,1 @@\n+a\n");
  },
  async streams() {
    same(parseStreamingJson('{"a": [1, "b'), { a: [1, "b"] });
    const stream = createAssistantMessageEventStream();
    setTimeout(() => stream.push({ type: "done", message: "whole" }));
    stream.push({ type: "start" });
    const types = [];
    for await (const event of stream) types.push(event.type);
    same([types, await stream.result()], [["start", "done"], "whole"]);
  },
};

export default function (pi) {
  pi.registerCommand("check", {
    async handler(name, ctx) {
      await checks[name]();
      ctx.ui.notify(`${name} holds`);
    },
  });
}
