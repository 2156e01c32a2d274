import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect } from "@playwright/test";
import { binary } from "../../scripts/binary.js";

/** The real server, with a home and a workspace of its own. */
export class Sideroom {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "sideroom-")));
  readonly home = this.folder("home");
  readonly workspace = this.folder("project");
  token = "test-token";
  origin = "";
  /** More variables for the next start. */
  env: Record<string, string> = {};
  private process: ChildProcess | undefined;

  /** Without a `modelUrl`, no model is set up. */
  constructor(private readonly modelUrl?: string) {}

  folder(name: string) {
    mkdirSync(join(this.root, name), { recursive: true });
    return join(this.root, name);
  }

  /** A second start takes the same port. */
  async start(...options: string[]) {
    const port = this.origin ? new URL(this.origin).port : "0";
    const model = this.modelUrl ? ["--model", "openai/mock"] : [];
    const server = spawn(binary, ["serve", "--no-open", "--port", port, ...model, ...options], {
      cwd: this.workspace,
      env: {
        PATH: process.env.PATH,
        HOME: this.root,
        SIDEROOM_HOME: this.home,
        SIDEROOM_TOKEN: this.token,
        OPENAI_BASE_URL: this.modelUrl,
        ...this.env,
      },
      stdio: ["ignore", "pipe", "inherit"],
    });
    this.process = server;
    for await (const line of createInterface(server.stdout)) {
      this.origin = new URL(line).origin;
      return;
    }
    throw new Error(`${binary} did not start; run \`cargo build\`, or set SIDEROOM_BIN`);
  }

  async restart(...options: string[]) {
    await this.stop();
    await this.start(...options);
  }

  /** Starts again with this as its config.toml. */
  async configure(toml: string) {
    writeFileSync(join(this.home, "config.toml"), toml);
    await this.restart();
  }

  async stop(signal?: NodeJS.Signals) {
    if (this.process?.kill(signal)) await once(this.process, "exit");
  }

  async remove() {
    await this.stop();
    rmSync(this.root, { recursive: true });
  }

  async call(method: string, path: string, body?: object) {
    const response = await fetch(`${this.origin}/api${path}`, {
      method,
      headers: { authorization: `Bearer ${this.token}` },
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    return response.json();
  }

  async newSession(settings: object = {}): Promise<string> {
    return (await this.call("POST", "/sessions", { workspace: this.workspace, ...settings })).id;
  }

  /** Gives the command's output. */
  async run(session: string, command: string): Promise<string> {
    return (await this.call("POST", `/sessions/${session}/messages`, { text: command })).output;
  }

  private async idle(session: string) {
    const isRunning = async () => (await this.call("GET", `/sessions/${session}?limit=1`)).running;
    await expect.poll(isRunning, { intervals: [10] }).toBe(false);
  }

  /** Runs a turn for each text. The model must answer by itself. */
  async converse(session: string, texts: string[], images: object[] = []) {
    for (const text of texts) {
      await this.call("POST", `/sessions/${session}/messages`, { text, images });
      await this.idle(session);
    }
  }
}
