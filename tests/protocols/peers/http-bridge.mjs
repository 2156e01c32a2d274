// Usage: http-bridge.mjs PROGRAM ARGUMENTS...
// The conformance suite tests a server only over HTTP, so this passes its messages on unchanged.
import "./loopback.mjs";
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";

const [command, ...args] = process.argv.slice(2);
const sessions = new Map();

async function open() {
  const program = new StdioClientTransport({ command, args, env: process.env });
  const web = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => sessions.set(id, web),
  });
  web.onmessage = (message) => program.send(message);
  program.onmessage = (message) => web.send(message);
  await program.start();
  return web;
}

createServer(async (request, response) => {
  const web = sessions.get(request.headers["mcp-session-id"]) ?? (await open());
  await web.handleRequest(request, response);
}).listen(0);
