//! A reply as each API streams it, with the liberties that servers take.

use serde_json::{Value, json};
use sideroom_models::{Api, Finish};

use super::Said;
use crate::Input;

/// The events before the one that has the finish reason, and the rest.
pub fn of(api: Api, said: &Said, input: &mut Input) -> (Vec<String>, Vec<String>) {
    let (events, ending) = match api {
        Api::OpenAi => chat_completions(said, input),
        Api::Responses => responses(said, input),
        Api::Anthropic => anthropic(said, input),
    };
    let last = match api {
        Api::OpenAi => Some("[DONE]"),
        Api::Responses => None,
        Api::Anthropic => Some(r#"{"type":"message_stop"}"#),
    };
    let last = last.filter(|_| input.flag()).map(String::from);
    (
        events.iter().map(Value::to_string).collect(),
        [ending.to_string()].into_iter().chain(last).collect(),
    )
}

fn chat_completions(said: &Said, input: &mut Input) -> (Vec<Value>, Value) {
    let key = input.pick(&["reasoning_content", "reasoning"]);
    let mut deltas = vec![json!({"role": "assistant", "content": null})];
    deltas.extend(input.pieces(&said.thinking, 3).iter().map(|it| json!({ key: it })));
    deltas.extend(input.pieces(&said.text, 3).iter().map(|it| json!({ "content": it })));
    let (indexing, repeats_id, repeats_name) = (input.up_to(2), input.flag(), input.flag());
    for (index, call) in said.calls.iter().enumerate() {
        let index = [Some(index), Some(0), None][indexing];
        for (nth, piece) in input.pieces(&call.arguments, 3).into_iter().enumerate() {
            let id = (nth == 0 || repeats_id).then_some(&call.id);
            let name = (nth == 0 || repeats_name).then_some(&call.name);
            let function = json!({"name": name, "arguments": piece});
            deltas.push(json!({"tool_calls": [{"index": index, "id": id, "function": function}]}));
        }
    }
    let reason = match said.finish {
        Finish::Complete => input.pick(&["stop", "tool_calls"]),
        Finish::OutputLimit => "length",
        Finish::Refused => "content_filter",
    };
    let chunks = deltas.iter().map(|it| json!({"choices": [{"delta": it, "finish_reason": null}]}));
    let usage = json!({"prompt_tokens": 9, "completion_tokens": 1});
    (chunks.collect(), json!({"choices": [{"finish_reason": reason}], "usage": usage}))
}

fn anthropic(said: &Said, input: &mut Input) -> (Vec<Value>, Value) {
    let mut blocks = vec![
        (json!({"type": "thinking", "thinking": ""}), "thinking", &said.thinking),
        (json!({"type": "text", "text": "", "citations": null}), "text", &said.text),
    ];
    blocks.extend(said.calls.iter().map(|call| {
        let start = json!({"type": "tool_use", "id": call.id, "name": call.name, "input": {}});
        (start, "partial_json", &call.arguments)
    }));
    let mut events =
        vec![json!({"type": "message_start", "message": {"usage": {"input_tokens": 9}}})];
    for (index, (start, key, whole)) in blocks.into_iter().enumerate() {
        events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
        let delta = |it| json!({"type": "content_block_delta", "index": index, "delta": {key: it}});
        events.extend(input.pieces(whole, 3).into_iter().map(delta));
        events.extend([
            json!({"type": "ping"}),
            json!({"type": "content_block_stop", "index": index}),
        ]);
    }
    let reason = match said.finish {
        Finish::Complete => input.pick(&["end_turn", "tool_use", "stop_sequence"]),
        Finish::OutputLimit => "max_tokens",
        Finish::Refused => "refusal",
    };
    (events, json!({"type": "message_delta", "delta": {"stop_reason": reason}}))
}

fn responses(said: &Said, input: &mut Input) -> (Vec<Value>, Value) {
    let Said { thinking, text, .. } = said;
    let mut items = vec![
        (
            json!({"type": "reasoning", "summary": [{"text": thinking}]}),
            "reasoning_summary_text",
            thinking,
        ),
        (json!({"type": "message", "content": [{"text": text}]}), "output_text", text),
    ];
    items.extend(said.calls.iter().map(|call| {
        let (id, name, arguments) = (&call.id, &call.name, &call.arguments);
        let item =
            json!({"type": "function_call", "call_id": id, "name": name, "arguments": arguments});
        (item, "function_call_arguments", arguments)
    }));
    let mut events = vec![json!({"type": "response.created"})];
    for (index, (item, kind, whole)) in items.into_iter().enumerate() {
        let event = |kind: String, key: &str, value| json!({"type": kind, "output_index": index, key: value});
        events.push(event("response.output_item.added".into(), "item", item.clone()));
        // A server may stream only the start of an item.
        let pieces = input.pieces(whole, 3).into_iter().take(input.up_to(4));
        events.extend(pieces.map(|it| event(format!("response.{kind}.delta"), "delta", json!(it))));
        events.push(event("response.output_item.done".into(), "item", item));
    }
    let reason = match said.finish {
        Finish::Complete => return (events, json!({"type": "response.completed", "response": {}})),
        Finish::OutputLimit => "max_output_tokens",
        Finish::Refused => "content_filter",
    };
    let response = json!({"status": "incomplete", "incomplete_details": {"reason": reason}});
    (events, json!({"type": "response.incomplete", "response": response}))
}
