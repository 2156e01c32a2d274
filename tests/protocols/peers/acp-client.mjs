// Usage: acp-client.mjs SIDEROOM ARGUMENTS..., with the model's replies scripted by the test.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import { PassThrough, Readable, Writable } from "node:stream";
import { client, methods, ndJsonStream, PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import Ajv from "ajv/dist/2020.js";

const [command, ...args] = process.argv.slice(2);
const sideroom = spawn(command, args, { stdio: ["pipe", "pipe", "inherit"] });

// The SDK passes over some fields that are wrong, so the lines also face the published schema.
const schema = createRequire(import.meta.url)("@agentclientprotocol/sdk/schema/v1/schema.json");
const ajv = new Ajv({ strict: false, validateFormats: false }).addSchema(schema, "acp");
const check = (type, value) =>
  assert(ajv.validate(`acp#/$defs/${type}`, value), `not a ${type}: ${JSON.stringify(value)}`);
const types = {
  "session/update": "SessionNotification",
  "session/request_permission": "RequestPermissionRequest",
};
const lines = [];
createInterface(sideroom.stdout.pipe(new PassThrough())).on("line", (line) => lines.push(line));

let updates = [];
let onText = () => {};
const ofKind = (kind) => updates.filter((update) => update.sessionUpdate === kind);
const textOf = (kind) => ofKind(kind).reduce((text, chunk) => text + chunk.content.text, "");

const editor = client({ name: "test" })
  .onNotification(methods.client.session.update, ({ params: { update } }) => {
    updates.push(update);
    if (update.sessionUpdate === "agent_message_chunk") onText();
  })
  .onRequest(methods.client.session.requestPermission, ({ params: { options } }) => {
    const { optionId } = options.find((option) => option.kind === "allow_once");
    return { outcome: { outcome: "selected", optionId } };
  });

const output = Readable.toWeb(sideroom.stdout.pipe(new PassThrough()));
await editor.connectWith(ndJsonStream(Writable.toWeb(sideroom.stdin), output), async (agent) => {
  const hello = await agent.request("initialize", { protocolVersion: PROTOCOL_VERSION });
  check("InitializeResponse", hello);
  assert.equal(hello.protocolVersion, PROTOCOL_VERSION);

  const place = { cwd: process.cwd(), mcpServers: [] };
  const made = await agent.request("session/new", place);
  check("NewSessionResponse", made);
  const { sessionId } = made;
  const ask = async (text) => {
    const prompt = [{ type: "text", text }];
    return (await agent.request("session/prompt", { sessionId, prompt })).stopReason;
  };
  await agent.request("session/set_mode", { sessionId, modeId: "read-only" });
  const choice = { sessionId, configId: "model", value: "openai/other" };
  check("SetSessionConfigOptionResponse", await agent.request("session/set_config_option", choice));

  assert.equal(await ask("Write"), "end_turn");
  assert.equal(textOf("agent_thought_chunk"), "Hm.");
  assert.equal(textOf("agent_message_chunk"), "Done.");
  assert.equal(ofKind("tool_call_update").at(-1).content[0].newText, "new\n");
  assert(ofKind("available_commands_update")[0].availableCommands.some((it) => it.name === "side"));

  assert.equal(await ask("/side Why?"), "end_turn");
  assert.match(textOf("agent_message_chunk"), /Because\./);

  onText = () => agent.notify("session/cancel", { sessionId });
  assert.equal(await ask("Go on"), "cancelled");
  onText = () => {};

  const listed = await agent.request("session/list", {});
  check("ListSessionsResponse", listed);
  assert.equal(listed.sessions[0].sessionId, sessionId);
  updates = [];
  check("LoadSessionResponse", await agent.request("session/load", { sessionId, ...place }));
  assert.equal(textOf("user_message_chunk"), "WriteGo on");
  check("CloseSessionResponse", await agent.request("session/close", { sessionId }));
});
sideroom.stdin.end();

const sent = lines.map((line) => JSON.parse(line)).filter(({ method }) => method in types);
for (const { method, params } of sent) check(types[method], params);
assert.equal(sent.filter(({ method }) => method === "session/request_permission").length, 1);
