// Usage: mcp-client.mjs SIDEROOM ARGUMENTS..., with the probe fixture loaded.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "0" });
const errors = [];
client.onerror = (error) => errors.push(error);
await client.connect(new StdioClientTransport({ command, args, env: process.env }));
assert.equal(client.getServerVersion().name, "sideroom");

const { tools } = await client.listTools();
assert.deepEqual(tools.find((tool) => tool.name === "probe").inputSchema.required, ["act"]);

const act = (act) => client.callTool({ name: "probe", arguments: { act } });
const [said, failed] = await Promise.all([act("say héllo\n世界"), act("fail on purpose")]);
assert.deepEqual(said, { content: [{ type: "text", text: "héllo\n世界" }], isError: false });
assert.equal(failed.isError, true);
await assert.rejects(client.callTool({ name: "bash" }), { code: -32602 });

await client.close();
assert.deepEqual(errors, []);
