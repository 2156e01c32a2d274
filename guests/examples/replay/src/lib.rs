use serde::Deserialize;
use sideroom_sdk::sessions::{Part, Role, ToolCall};
use sideroom_sdk::{
    Call, Failure, ModelProvider, ModelReply, ModelRequest, Result, Value, files, model, parse,
};

struct Replay;

sideroom_sdk::export!(Replay: ModelProvider);

/// As much of `sideroom session export` as this needs.
#[derive(Deserialize)]
struct Export {
    entries: Vec<Entry>,
}

#[derive(Deserialize)]
struct Entry {
    kind: String,
    body: Value,
}

impl ModelProvider for Replay {
    /// It keeps no state: the history says how many replies have been given.
    fn reply_to(_: &Call, request: ModelRequest) -> Result<ModelReply> {
        let export: Export = parse(&String::from_utf8_lossy(&files::read(&request.model)?))?;
        let messages =
            export.entries.iter().filter(|it| it.kind == "message").map(|it| &it.body["message"]);
        let given = request.messages.iter().filter(|it| matches!(it.role, Role::Assistant)).count();
        let next = messages.filter(|message| message["role"] == "assistant").nth(given);
        let next = next.ok_or_else(|| {
            Failure::invalid(format!("{} has only {given} replies", request.model))
        })?;
        let parts = next["parts"].as_array().into_iter().flatten().filter_map(say).collect();
        Ok(ModelReply { parts, input_tokens: 0, output_tokens: 0, is_cut_off: false })
    }
}

fn say(part: &Value) -> Option<Part> {
    let field = |name: &str| part[name].as_str().map(String::from);
    match part["type"].as_str()? {
        "text" => field("text").inspect(|text| model::stream_text(text)).map(Part::Text),
        "tool-call" => Some(Part::ToolCall(ToolCall {
            id: field("id")?,
            name: field("name")?,
            arguments: field("arguments")?,
        })),
        _ => None,
    }
}
