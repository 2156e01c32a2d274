import { command, remote, Scope, Stored, tool } from "sideroom";
import * as z from "zod";

const greeting = "Hello";

// An instance can be dropped between any two calls, so what must last goes in storage.
const count = new Stored(Scope.everywhere(), "count", 0);

tool("hello_greet", {
  description: "Greet someone by name.",
  input: z.object({ name: z.string().describe("Whom to greet.") }),
  run: ({ name }) => `${greeting}, ${name}!`,
});

command("hello", (name) => `${greeting}, ${name || "world"}!`);

remote("hello/hello", () => ({ greeting, count: count.update((count) => count + 1) }));
