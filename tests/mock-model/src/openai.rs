//! The chat completions format.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::reply::{Ending, Step, Usage};
use crate::request::Content;
use crate::rules::{self, Checked, require};
use crate::stream::Stream;
use crate::{Call, Message, Reply, Role, Tool};

#[derive(Deserialize)]
struct Body {
    model: String,
    stream: bool,
    reasoning_effort: Option<String>,
    tools: Option<Vec<Function<Definition>>>,
    messages: Vec<WireMessage>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Function<T> {
    Function { id: Option<String>, function: T },
}

#[derive(Deserialize)]
struct Definition {
    name: String,
    #[serde(default)]
    description: String,
    parameters: Value,
}

#[derive(Deserialize)]
struct WireCall {
    name: String,
    arguments: String,
}

#[derive(Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum WireMessage {
    #[serde(alias = "developer")]
    System {
        content: Parts,
    },
    User {
        content: Parts,
    },
    Assistant {
        content: Option<Parts>,
        #[serde(default)]
        reasoning_content: String,
        tool_calls: Option<Vec<Function<WireCall>>>,
    },
    Tool {
        tool_call_id: String,
        content: Parts,
    },
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Parts {
    Text(String),
    List(Vec<Part>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Part {
    Text { text: String },
    ImageUrl { image_url: ImageUrl },
}

#[derive(Deserialize)]
struct ImageUrl {
    url: String,
}

pub(crate) fn parse(body: &[u8]) -> Checked<Content> {
    let body: Body = rules::parse(body)?;
    require!(body.stream, "the mock only streams");
    require!(body.tools.as_ref().is_none_or(|tools| !tools.is_empty()), "tools is an empty array");
    let mut parsed = Content { effort: body.reasoning_effort, ..Content::default() };
    for Function::Function { function, .. } in body.tools.unwrap_or_default() {
        let Definition { name, description, parameters: schema } = function;
        require!(schema["properties"].is_object(), "the schema of {name} has no properties");
        parsed.tools.push(Tool { name, description, schema });
    }
    for wire in body.messages {
        match wire {
            WireMessage::System { content } => {
                require!(parsed.messages.is_empty(), "a system message comes after others");
                parsed.system += &message(Role::User, content)?.text;
            }
            WireMessage::User { content } => parsed.messages.push(message(Role::User, content)?),
            WireMessage::Tool { tool_call_id, content } => {
                let result = message(Role::Tool, content)?;
                require!(!result.text.is_empty(), "the result of {tool_call_id} is empty");
                parsed.messages.push(Message { result_of: Some(tool_call_id), ..result });
            }
            WireMessage::Assistant { content, reasoning_content: thinking, tool_calls } => {
                require!(
                    tool_calls.as_ref().is_none_or(|calls| !calls.is_empty()),
                    "tool_calls is an empty array"
                );
                let calls = tool_calls.into_iter().flatten().map(call).collect::<Checked<_>>()?;
                let said = message(Role::Assistant, content.unwrap_or(Parts::List(Vec::new())))?;
                parsed.messages.push(Message { thinking, calls, ..said });
            }
        }
    }
    Ok(Content { model: body.model, ..parsed })
}

fn message(role: Role, parts: Parts) -> Checked<Message> {
    let mut message = Message { role, ..Message::default() };
    match parts {
        Parts::Text(text) => message.text = text,
        Parts::List(parts) => {
            for part in parts {
                match part {
                    Part::Text { text } => {
                        require!(!text.is_empty(), "a text part is empty");
                        message.text += &text;
                    }
                    Part::ImageUrl { image_url } => message.images.push(image_url.url),
                }
            }
        }
    }
    Ok(message)
}

fn call(Function::Function { id, function }: Function<WireCall>) -> Checked<Call> {
    let id = id.unwrap_or_default();
    require!((1..=40).contains(&id.len()), "the call id {id:?} is empty or over 40 characters");
    let arguments = serde_json::from_str(&function.arguments)
        .map_err(|error| format!("the arguments of call {id} are not JSON: {error}"))?;
    Ok(Call { id, name: function.name, arguments })
}

pub(crate) fn error(code: &str, message: &str) -> Value {
    json!({"error": {"message": message, "type": code, "code": code}})
}

pub(crate) fn context_overflow() -> Value {
    error("context_length_exceeded", "This model's maximum context length is 128000 tokens.")
}

pub(crate) fn render(reply: &Reply, usage: Usage) -> Stream {
    let mut stream = Stream::default();
    delta(&mut stream, json!({"role": "assistant", "content": ""}));
    let mut calls = 0;
    for step in &reply.steps {
        match step {
            Step::Text(text) => delta(&mut stream, json!({"content": text})),
            Step::Thinking(text) | Step::HalfSignedThinking(text) => {
                delta(&mut stream, json!({"reasoning_content": text}));
            }
            Step::RedactedThinking(_) => {}
            Step::Gate(gate) => stream.gate(gate),
            Step::Call(call) => {
                let send = |stream: &mut Stream, mut fragment: Value| {
                    if !reply.without_indexes {
                        fragment["index"] = json!(calls);
                    }
                    delta(stream, json!({"tool_calls": [fragment]}));
                };
                let mut start =
                    json!({"type": "function", "function": {"name": call.name, "arguments": ""}});
                call.add_id_to(&mut start, "id");
                send(&mut stream, start);
                stream.arguments(call, |stream, text| {
                    send(stream, json!({"function": {"arguments": text}}));
                });
                calls += 1;
            }
        }
    }
    match &reply.ending {
        Ending::Complete if calls > 0 => finish(&mut stream, "tool_calls", usage),
        Ending::Complete => finish(&mut stream, "stop", usage),
        Ending::OutputLimit => finish(&mut stream, "length", usage),
        Ending::Refused => finish(&mut stream, "content_filter", usage),
        Ending::Truncated => {}
        Ending::Disconnected => stream.disconnect(),
        Ending::Error { code, message } => stream.data(error(code, message)),
    }
    stream
}

fn chunk(choices: Value) -> Value {
    json!({"id": "chatcmpl-mock", "object": "chat.completion.chunk", "choices": choices})
}

fn delta(stream: &mut Stream, delta: Value) {
    stream.data(chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}])));
}

fn finish(stream: &mut Stream, reason: &str, usage: Usage) {
    stream.data(chunk(json!([{"index": 0, "delta": {}, "finish_reason": reason}])));
    let mut last = chunk(json!([]));
    last["usage"] = json!({
        "prompt_tokens": usage.input,
        "completion_tokens": usage.output,
        "total_tokens": usage.input + usage.output,
        "prompt_tokens_details": {"cached_tokens": usage.cached_input},
    });
    stream.data(last);
    stream.data("[DONE]");
}
