//! Writing a reply.

use serde_json::{Value, json};

use crate::Reply;
use crate::reply::{Ending, Step, Usage};
use crate::rules::signature;
use crate::stream::Stream;

pub(crate) fn error(code: &str, message: &str) -> Value {
    json!({"type": "error", "error": {"type": code, "message": message}})
}

pub(crate) fn context_overflow() -> Value {
    error("invalid_request_error", "prompt is too long: 200001 tokens > 200000 maximum")
}

pub(crate) fn render(reply: &Reply, model: &str, usage: Usage) -> Stream {
    let mut stream = Stream::default();
    let counts = json!({
        "input_tokens": usage.input - usage.cached_input - usage.cache_written,
        "cache_creation_input_tokens": usage.cache_written,
        "cache_read_input_tokens": usage.cached_input,
        "output_tokens": 1,
    });
    let message = json!({
        "id": "msg_mock", "type": "message", "role": "assistant", "model": model,
        "content": [], "usage": counts,
    });
    stream.event(json!({"type": "message_start", "message": message}));
    stream.event(json!({"type": "ping"}));
    let mut index = 0;
    for steps in reply.blocks() {
        let step = &steps[0];
        match step {
            Step::Gate(gate) => {
                stream.gate(gate);
                continue;
            }
            Step::Text(_) => {
                start(&mut stream, index, json!({"type": "text", "text": ""}));
                stream.text(steps, |stream, text| delta(stream, index, "text_delta", "text", text));
            }
            Step::Thinking(text) | Step::HalfSignedThinking(text) => {
                let block = json!({"type": "thinking", "thinking": "", "signature": ""});
                start(&mut stream, index, block);
                delta(&mut stream, index, "thinking_delta", "thinking", text);
                let signature = signature(model, text);
                let (first, second) = signature.split_at(signature.len() / 2);
                delta(&mut stream, index, "signature_delta", "signature", first);
                if matches!(step, Step::HalfSignedThinking(_)) {
                    index += 1;
                    continue;
                }
                delta(&mut stream, index, "signature_delta", "signature", second);
            }
            Step::RedactedThinking(data) => {
                start(&mut stream, index, json!({"type": "redacted_thinking", "data": data}));
            }
            Step::Call(call) => {
                let mut block = json!({"type": "tool_use", "name": call.name, "input": {}});
                call.add_id_to(&mut block, "id");
                start(&mut stream, index, block);
                stream.arguments(call, |stream, text| {
                    delta(stream, index, "input_json_delta", "partial_json", text);
                });
            }
        }
        stream.event(json!({"type": "content_block_stop", "index": index}));
        index += 1;
    }
    match &reply.ending {
        Ending::Complete if reply.calls().count() > 0 => finish(&mut stream, "tool_use", usage),
        Ending::Complete => finish(&mut stream, "end_turn", usage),
        Ending::OutputLimit => finish(&mut stream, "max_tokens", usage),
        Ending::Refused => finish(&mut stream, "refusal", usage),
        Ending::Truncated => {}
        Ending::Disconnected => stream.disconnect(),
        Ending::Error { code, message } => stream.event(error(code, message)),
    }
    stream
}

fn start(stream: &mut Stream, index: usize, block: Value) {
    stream.event(json!({"type": "content_block_start", "index": index, "content_block": block}));
}

fn delta(stream: &mut Stream, index: usize, kind: &str, field: &str, text: &str) {
    let delta = json!({"type": kind, field: text});
    stream.event(json!({"type": "content_block_delta", "index": index, "delta": delta}));
}

fn finish(stream: &mut Stream, reason: &str, usage: Usage) {
    let (delta, usage) = (json!({"stop_reason": reason}), json!({"output_tokens": usage.output}));
    stream.event(json!({"type": "message_delta", "delta": delta, "usage": usage}));
    stream.event(json!({"type": "message_stop"}));
}
