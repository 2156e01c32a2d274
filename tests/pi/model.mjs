// A scripted model on loopback, in OpenAI's format and in Anthropic's. It obeys the lines of the
// last message: `say TEXT` (with \n for a line break), `call TOOL {json}` and `tokens COUNT`.
// A line `when WORDS: ORDER` in any message holds for each later one that has those words.
// To anything else it answers "MODEL heard: TEXT", with all that came since its last reply.

import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

function textOf(content) {
  if (typeof content === "string") return content;
  return (content ?? []).map((part) => part.text ?? textOf(part.content)).join("\n");
}

function script({ model, messages, tools = [] }) {
  const fresh = messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1);
  const heard = fresh
    .filter(({ role }) => role !== "system")
    .map(({ content }) => textOf(content))
    .join("\n");
  const earlier = messages.slice(0, -fresh.length).map(({ content }) => textOf(content));
  const standing = [...earlier.join("\n").matchAll(/^when (.+?): (.*)$/gm)];
  const due = standing.filter(([, words]) => heard.includes(words)).map(([, , order]) => order);
  const lines = [heard, ...due].join("\n");
  // A request with no tools, as for a summary, only quotes its orders.
  const orders = (pattern) => (tools.length > 0 ? [...lines.matchAll(pattern)] : []);
  const calls = orders(/^call (\S+) (\{.*)$/gm).map(([, name, input]) => ({ name, input }));
  const said = orders(/^say (.*)$/gm).map(([, text]) => text.replaceAll("\\n", "\n"));
  const text = said.join("\n") || (calls.length > 0 ? "" : `${model} heard: ${heard}`);
  return { text, calls, tokens: Number(orders(/^tokens (\d+)$/gm)[0]?.[1] ?? 1200) };
}

function* openAi({ text, calls, tokens }) {
  const toolCalls = calls.map(({ name, input }, index) => {
    const id = `call_${crypto.randomUUID()}`;
    return { index, id, type: "function", function: { name, arguments: input } };
  });
  yield { choices: [{ index: 0, delta: { content: text, tool_calls: toolCalls } }] };
  const reason = calls.length > 0 ? "tool_calls" : "stop";
  yield { choices: [{ index: 0, delta: {}, finish_reason: reason }] };
  yield { choices: [], usage: { prompt_tokens: tokens, completion_tokens: 30 } };
}

function* anthropic({ text, calls, tokens }) {
  const usage = { input_tokens: tokens, output_tokens: 30 };
  yield { type: "message_start", message: { id: "m", role: "assistant", content: [], usage } };
  const blocks = calls.map(({ name, input }, index) => [
    { type: "tool_use", id: `call_${index}`, name, input: {} },
    { type: "input_json_delta", partial_json: input },
  ]);
  if (text)
    blocks.unshift([
      { type: "text", text: "" },
      { type: "text_delta", text },
    ]);
  for (const [index, [block, delta]] of blocks.entries()) {
    yield { type: "content_block_start", index, content_block: block };
    yield { type: "content_block_delta", index, delta };
    yield { type: "content_block_stop", index };
  }
  const delta = { stop_reason: calls.length > 0 ? "tool_use" : "end_turn" };
  yield { type: "message_delta", delta, usage };
  yield { type: "message_stop" };
}

export async function startModel() {
  const server = createServer(async (request, response) => {
    const reply = script(await json(request));
    const isAnthropic = request.url.includes("/messages");
    if (isAnthropic && request.headers["x-api-key"] !== "test-key") {
      response.writeHead(401).end("wrong key");
      return;
    }
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of (isAnthropic ? anthropic : openAi)(reply)) {
      const name = isAnthropic ? `event: ${event.type}\n` : "";
      response.write(`${name}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end(isAnthropic ? "" : "data: [DONE]\n\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  return `http://127.0.0.1:${server.address().port}`;
}
