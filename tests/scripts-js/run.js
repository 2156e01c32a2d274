// Plays the scenarios of each script plugin in this folder.
//
//     node tests/scripts-js/run.js [NAME…]
//
// Those in NAME/served get the address of a local server as {{server}}.

import { spawn } from "node:child_process";
import { once } from "node:events";
import * as fs from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const target = process.env.CARGO_TARGET_DIR ?? join(here, "../../target");
const binary = process.env.SIDEROOM_BIN ?? join(target, "debug/sideroom");
const scratch = fs.mkdtempSync(join(tmpdir(), "scripts-js-"));
process.on("exit", () => fs.rmSync(scratch, { recursive: true, force: true }));

/** @type {string[]} */
const failures = [];

const server = createServer(async (request, response) => {
  const { url, method, headers } = request;
  if (url === "/forbidden") failures.push("a request without a grant reached the server");
  if (url === "/echo") {
    const echo = JSON.stringify({ method, word: headers["x-word"], body: await text(request) });
    response.writeHead(200, { "content-type": "application/json" }).end(echo);
  } else if (url === "/moved") {
    response.writeHead(302, { location: "/pieces" }).end();
  } else if (url === "/pieces") {
    const bytes = Buffer.from("5 €");
    response.write(bytes.subarray(0, 3));
    setTimeout(() => response.end(bytes.subarray(3)), 20);
  } else response.writeHead(404).end();
});
await once(server.listen(0, "127.0.0.1").unref(), "listening");
const address = `http://127.0.0.1:${Reflect.get(Object(server.address()), "port")}`;

/**
 * @param {string} program
 * @param {string[]} words
 */
async function run(program, ...words) {
  const env = { SIDEROOM_HOME: join(scratch, "home"), ...process.env };
  const [status] = await once(spawn(program, words, { env, stdio: "inherit" }), "exit");
  if (status !== 0) failures.push(words.join(" "));
}

/** @param {string} folder */
function scenariosIn(folder) {
  return (fs.existsSync(folder) ? fs.readdirSync(folder) : []).map((name) => {
    const scenario = fs.readFileSync(join(folder, name), "utf8");
    fs.writeFileSync(join(scratch, name), scenario.replaceAll("{{server}}", address));
    return join(scratch, name);
  });
}

const all = fs.readdirSync(here).filter((name) => fs.existsSync(join(here, name, "plugin.ts")));
for (const name of process.argv.length > 2 ? process.argv.slice(2) : all) {
  const scenarios = ["tests", "served"].flatMap((folder) => scenariosIn(join(here, name, folder)));
  await run(binary, "plugin", "test", "--component", join(here, name), ...scenarios);
  const twin = join(here, name, "in-node.js");
  if (fs.existsSync(twin)) await run(process.execPath, twin);
}
for (const failure of failures) console.error(`Failed: ${failure}`);
process.exit(failures.length > 0 ? 1 : 0);
