//! The built-in scripted model, for first runs and plugin tests.

use serde_json::{Value, json};
use sideroom_api::{Message, Part, Role, ToolCall, ToolDefinition, Usage};

use crate::exchange::OnProgress;
use crate::{Finish, Progress, Prompt, Reply, Request};

pub const OFFLINE: &str = "offline";

const INTRODUCTION: &str = "I am `offline`, a scripted stand-in and not a language model.";

pub(crate) fn complete(request: Request<'_>, on_progress: &mut OnProgress<'_>) -> Reply {
    let mut turns = request.messages.rsplit(|message| message.role == Role::Assistant);
    let unanswered = turns.next().unwrap_or_default();
    let in_role = |role| unanswered.iter().filter(move |message| message.role == role);

    // Only the user gives orders: a notice or a tool's output that holds one is just text.
    let orders: Vec<_> = in_role(Role::User).map(|message| message.text()).collect();
    // A request with no tools, such as one for a summary, only quotes its orders.
    let lines =
        orders.iter().flat_map(|text| text.lines()).filter(|_| !request.prompt.tools.is_empty());
    let calls: Vec<_> = lines.filter_map(|line| call(line, request.prompt)).collect();

    let reports: Vec<_> = in_role(Role::Tool).map(|result| report(result, request)).collect();
    let text = if !reports.is_empty() {
        format!("{INTRODUCTION}\n\n{}", reports.join("\n\n"))
    } else if calls.is_empty() {
        help(request.prompt)
    } else {
        String::new()
    };
    if !text.is_empty() {
        on_progress(Progress::Text(&text));
    }
    let parts = [Part::Text { text }].into_iter().chain(calls.into_iter().map(Part::ToolCall));
    Reply::new(parts.collect(), Usage::default(), Finish::Complete)
}

/// Reads `call TOOL {json}`, or `call TOOL TEXT` for a tool that exists.
fn call(line: &str, prompt: &Prompt) -> Option<ToolCall> {
    let order = line.trim().strip_prefix("call ")?.trim_start();
    let (name, rest) = order.split_once(char::is_whitespace).unwrap_or((order, ""));
    let rest = rest.trim_start();
    let arguments = if rest.starts_with('{') {
        rest.to_owned()
    } else {
        short_arguments(prompt.tools.iter().find(|tool| tool.name == name)?, rest).to_string()
    };
    Some(ToolCall { id: String::new(), name: name.into(), arguments })
}

fn short_arguments(tool: &ToolDefinition, text: &str) -> Value {
    let schema: Value = serde_json::from_str(&tool.schema).unwrap_or_default();
    let Some(key) = schema["required"][0].as_str().filter(|_| !text.is_empty()) else {
        return json!({});
    };
    let is_text = schema["properties"][key]["type"] == "string";
    let parsed = serde_json::from_str::<Value>(text).ok().filter(|_| !is_text);
    json!({ key: parsed.unwrap_or_else(|| text.into()) })
}

fn report(message: &Message, request: Request<'_>) -> String {
    let Some(Part::ToolResult(result)) = message.parts.first() else { return message.text() };
    let mut calls = request.messages.iter().rev().flat_map(|message| message.tool_calls());
    let name = calls.find(|call| call.id == result.call_id).map_or("A tool", |call| &call.name);
    let outcome = if result.is_error { "failed" } else { "returned" };
    format!("{name} {outcome}:\n{}", result.text.trim_end())
}

fn help(prompt: &Prompt) -> String {
    let names: Vec<_> = prompt.tools.iter().map(|tool| tool.name.as_str()).collect();
    let tools = if names.is_empty() { "none".into() } else { names.join(", ") };
    format!(
        "{INTRODUCTION} I call a tool for each line such as `call read README.md` or \
         `call TOOL {{\"key\": \"value\"}}`. Tools here: {tools}. For real answers, set \
         ANTHROPIC_API_KEY or OPENAI_API_KEY and choose another model."
    )
}
