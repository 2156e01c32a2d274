import { command, remote, Scope, Stored, tool } from "sideroom";

const greeting = "Hello";

// An instance can be dropped between any two calls, so what must last goes in storage.
const count = new Stored(Scope.everywhere(), "count", 0);

tool("{{snake_name}}_greet", {
  description: "Greet someone by name.",
  input: {
    type: "object",
    properties: { name: { type: "string", description: "Whom to greet." } },
    required: ["name"],
  },
  run: ({ name }) => `${greeting}, ${name}!`,
});

command("{{name}}", (name) => `${greeting}, ${name || "world"}!`);

remote("{{name}}/hello", () => ({ greeting, count: count.update((count) => count + 1) }));
