use sideroom_sdk::sessions::{Message, Part, Role};
use sideroom_sdk::{Call, Compactor, Result, clip};

struct Trim;

sideroom_sdk::export!(Trim: Compactor);

/// Enough for a path, a command, or the start of an error.
const TOOL_BYTES: usize = 200;

impl Compactor for Trim {
    fn summarize(_: &Call, messages: &[Message], instructions: &str) -> Result<Option<String>> {
        let kept: String = messages.iter().flat_map(lines).collect();
        let before: usize = messages.iter().flat_map(|message| &message.parts).map(size).sum();
        let summary =
            format!("Tool output has been dropped; call a tool again if you need it.\n{kept}");
        Ok((instructions.is_empty() && summary.len() < before / 2).then_some(summary))
    }
}

fn lines(message: &Message) -> impl Iterator<Item = String> {
    message.parts.iter().filter_map(|part| match (part, &message.role) {
        (Part::File(file), _) => Some(format!("\n(The user attached {}.)", file.path)),
        (Part::Text(text), Role::User) => Some(format!("\nUser: {text}")),
        (Part::Text(text), Role::Assistant) => Some(format!("\nYou: {text}")),
        (Part::Text(text), _) => Some(format!("\n{text}")),
        (Part::ToolCall(call), _) => {
            Some(format!("\nYou called {} {}", call.name, clip(&call.arguments, TOOL_BYTES)))
        }
        (Part::ToolResult(result), _) if result.is_error => {
            Some(format!("\nIt failed: {}", clip(&result.text, TOOL_BYTES)))
        }
        _ => None,
    })
}

fn size(part: &Part) -> usize {
    match part {
        Part::Text(text) | Part::Thinking(text) => text.len(),
        Part::File(file) => file.text.len(),
        Part::ToolCall(call) => call.arguments.len(),
        Part::ToolResult(result) => result.text.len(),
        _ => 0,
    }
}
