// Keeps a program between calls, under a grant that the user gives at its first use.

import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { once } from "node:events";

type Context = { ui: { notify(text: string): void } };
type Command = { handler(rest: string, context: Context): Promise<void> };

export default function (pi: { registerCommand(name: string, command: Command): void }) {
  let child: ChildProcessWithoutNullStreams | undefined;
  pi.registerCommand("echo", {
    async handler(line, context) {
      child ??= spawn("cat", ["-n"]);
      child.stdin.write(`${line}\n`);
      const [answer] = await once(child.stdout, "data");
      if (line === "last") child.kill();
      context.ui.notify(`${answer}`.trim());
    },
  });
}
