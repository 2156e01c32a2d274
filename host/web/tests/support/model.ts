import { EventEmitter, once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

const USAGE = {
  prompt_tokens: 1200,
  completion_tokens: 34,
  prompt_tokens_details: { cached_tokens: 900 },
};

interface Request {
  model: string;
  reasoning_effort?: string;
  messages: { role: string; content: unknown }[];
}

/** One request's answer, which the test streams piece by piece. */
class Reply {
  constructor(
    readonly request: Request,
    private readonly response: ServerResponse,
  ) {}

  /** All that the model was sent. */
  get history() {
    return JSON.stringify(this.request.messages);
  }

  say(content: string) {
    return this.chunk({ content });
  }

  think(reasoning_content: string) {
    return this.chunk({ reasoning_content });
  }

  call(name: string, given: object) {
    this.callAll([name, given]);
  }

  /** Makes several calls in one step. */
  callAll(...calls: [name: string, given: object][]) {
    const tool_calls = calls.map(([name, given], index) => {
      const call = { name, arguments: JSON.stringify(given) };
      return { index, id: `call_${index}`, type: "function", function: call };
    });
    this.chunk({ tool_calls }).finish("tool_calls");
  }

  end(content = "") {
    this.say(content).finish("stop");
  }

  fail(status: number, message: string) {
    this.response.writeHead(status).end(JSON.stringify({ error: { message } }));
  }

  finish(reason: string) {
    this.chunk({}, reason, USAGE);
    this.response.end("data: [DONE]\n\n");
  }

  private chunk(delta: object, finish_reason?: string, usage?: object) {
    if (!this.response.headersSent) this.response.setHeader("content-type", "text/event-stream");
    const data = { choices: [{ index: 0, delta, finish_reason }], usage };
    this.response.write(`data: ${JSON.stringify(data)}\n\n`);
    return this;
  }
}

/** Speaks chat completions on loopback. A request waits until the test answers it. */
export class Model {
  /** If set, it answers each request at once. */
  always: ((reply: Reply) => void) | undefined;
  private readonly waiting: Reply[] = [];
  private readonly events = new EventEmitter();
  private readonly server = createServer(async (request, response) => {
    const reply = new Reply((await json(request)) as Request, response);
    if (this.always) return this.always(reply);
    this.waiting.push(reply);
    this.events.emit("request");
  });

  async start() {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  stop() {
    this.server.close().closeAllConnections();
  }

  /** The oldest unanswered request whose last message holds `text`. */
  async asked(text = ""): Promise<Reply> {
    for (;;) {
      const index = this.waiting.findIndex(({ request }) =>
        JSON.stringify(request.messages.at(-1)).includes(text),
      );
      if (index >= 0) return this.waiting.splice(index, 1)[0] as Reply;
      await once(this.events, "request", { signal: AbortSignal.timeout(30_000) });
    }
  }
}
