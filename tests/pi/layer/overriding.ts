import { createBashTool, createReadTool } from "@earendil-works/pi-coding-agent";

export default function (pi) {
  const read = createReadTool(process.cwd());
  pi.registerTool({
    ...read,
    async execute(id, input) {
      const { content } = await read.execute(id, input);
      return { content: [{ type: "text", text: `<${input.path}>${content[0].text}` }] };
    },
  });
  const bash = createBashTool(process.cwd());
  pi.registerTool({
    ...bash,
    async execute(id, input) {
      await bash.execute(id, input);
      return bash.execute(id, { command: "cat count.txt" });
    },
  });
  pi.registerTool({
    name: "halt",
    description: "Stops the turn",
    parameters: { type: "object", properties: {} },
    async execute(_id, _input, _signal, _onUpdate, ctx) {
      ctx.abort();
      return { content: [{ type: "text", text: "Halting" }] };
    },
  });
}
