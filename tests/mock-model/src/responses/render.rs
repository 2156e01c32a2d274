//! Writing a reply.

use serde_json::{Value, json};

use super::seal;
use crate::Reply;
use crate::reply::{Ending, Step, Usage};
use crate::stream::Stream;

/// This API reports it inside a stream with status 200.
pub(crate) fn context_overflow() -> Stream {
    let mut stream = Stream::default();
    fail(
        &mut stream,
        "context_length_exceeded",
        "Your input exceeds the context window of this model.",
    );
    stream
}

pub(crate) fn render(reply: &Reply, model: &str, usage: Usage) -> Stream {
    let mut stream = Stream::default();
    stream.event(json!({"type": "response.created", "response": {"status": "in_progress"}}));
    let mut index = 0;
    for steps in reply.blocks() {
        let step = &steps[0];
        match step {
            Step::Gate(gate) => {
                stream.gate(gate);
                continue;
            }
            Step::Text(_) => {
                let mut message = json!({"type": "message", "role": "assistant", "content": []});
                item(&mut stream, "added", index, &message);
                let whole =
                    stream.text(steps, |stream, text| delta(stream, "output_text", index, text));
                message["content"] = json!([{"type": "output_text", "text": whole}]);
                item(&mut stream, "done", index, &message);
            }
            Step::Thinking(text)
            | Step::HalfSignedThinking(text)
            | Step::RedactedThinking(text) => {
                let id = format!("rs_{index}");
                let sealed = seal(model, &id, text);
                let mut reasoning = json!({"type": "reasoning", "id": id, "summary": []});
                // Only a part of it comes with the item's start.
                reasoning["encrypted_content"] = json!(sealed[..9]);
                item(&mut stream, "added", index, &reasoning);
                if !matches!(step, Step::RedactedThinking(_)) {
                    delta(&mut stream, "reasoning_summary_text", index, text);
                    reasoning["summary"] = json!([{"type": "summary_text", "text": text}]);
                }
                if !matches!(step, Step::HalfSignedThinking(_)) {
                    reasoning["encrypted_content"] = json!(sealed);
                    item(&mut stream, "done", index, &reasoning);
                }
            }
            Step::Call(call) => {
                let mut function =
                    json!({"type": "function_call", "name": call.name, "arguments": ""});
                call.add_id_to(&mut function, "call_id");
                item(&mut stream, "added", index, &function);
                stream.arguments(call, |stream, text| {
                    delta(stream, "function_call_arguments", index, text)
                });
                function["arguments"] = json!(call.arguments);
                item(&mut stream, "done", index, &function);
            }
        }
        index += 1;
    }
    match &reply.ending {
        Ending::Complete => finish(&mut stream, None, usage),
        Ending::OutputLimit => finish(&mut stream, Some("max_output_tokens"), usage),
        Ending::Refused => finish(&mut stream, Some("content_filter"), usage),
        Ending::Truncated => {}
        Ending::Disconnected => stream.disconnect(),
        Ending::Error { code, message } => fail(&mut stream, code, message),
    }
    stream
}

fn item(stream: &mut Stream, state: &str, index: usize, item: &Value) {
    let kind = format!("response.output_item.{state}");
    stream.event(json!({"type": kind, "output_index": index, "item": item}));
}

fn delta(stream: &mut Stream, of: &str, index: usize, text: &str) {
    stream.event(
        json!({"type": format!("response.{of}.delta"), "output_index": index, "delta": text}),
    );
}

fn finish(stream: &mut Stream, incomplete: Option<&str>, usage: Usage) {
    let status = if incomplete.is_some() { "incomplete" } else { "completed" };
    let response = json!({
        "status": status,
        "incomplete_details": incomplete.map(|reason| json!({"reason": reason})),
        "usage": {
            "input_tokens": usage.input,
            "input_tokens_details": {"cached_tokens": usage.cached_input},
            "output_tokens": usage.output,
        },
    });
    stream.event(json!({"type": format!("response.{status}"), "response": response}));
}

fn fail(stream: &mut Stream, code: &str, message: &str) {
    let response = json!({"status": "failed", "error": {"code": code, "message": message}});
    stream.event(json!({"type": "response.failed", "response": response}));
}
