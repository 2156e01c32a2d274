//! Tool calls as an editor draws them.

use std::collections::HashMap;
use std::path::Path;

use serde_json::{Value, json};
use sideroom_api::{FileDiff, ToolCall, ToolResult, expand_home};
use sideroom_core::terminal::{inert, on_one_line};

use super::diffs;
use crate::blocks;

/// Each update repeats all that is to be shown of a running command.
const TAIL_BYTES: usize = 4096;
const TITLE_LETTERS: usize = 200;

/// Those that have no result yet, by [`id`].
#[derive(Default)]
pub struct ToolCalls(HashMap<String, Open>);

#[derive(Default)]
struct Open {
    /// Its diff says all that its result does.
    is_edit: bool,
    tail: String,
}

/// A thread shows several sessions, whose calls may have equal ids.
pub fn id(session: &str, call: &str) -> String {
    format!("{session}:{call}")
}

pub fn content(markdown: &str) -> Value {
    json!({ "type": "content", "content": blocks::text(markdown) })
}

impl ToolCalls {
    pub fn begin(&mut self, session: &str, workspace: &Path, call: &ToolCall) -> Value {
        let input: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let (kind, subject) = match call.name.as_str() {
            "read" => ("read", "path"),
            "write" | "edit" => ("edit", "path"),
            "glob" | "grep" => ("search", "pattern"),
            "bash" | "job_output" | "job_kill" => ("execute", "command"),
            _ => ("other", ""),
        };
        let title = format!("{} {}", call.name, input[subject].as_str().unwrap_or_default());
        let path = (input["path"].as_str().filter(|_| kind != "other"))
            .map(|path| workspace.join(expand_home(Path::new(path))).display().to_string());
        let line = input["offset"].as_u64().and_then(|line| u32::try_from(line).ok());
        let location = path.as_ref().map(|path| json!({ "path": path, "line": line }));
        let id = id(session, &call.id);
        let shown = json!({
            "toolCallId": id,
            "title": on_one_line(&title, TITLE_LETTERS),
            "kind": kind,
            "status": "pending",
            "locations": location.as_slice(),
            "rawInput": input,
        });
        self.0.insert(id, Open { is_edit: kind == "edit", ..Open::default() });
        shown
    }

    pub fn print(&mut self, session: &str, call: &str, text: &str) -> Option<Value> {
        let id = id(session, call);
        let tail = &mut self.0.get_mut(&id)?.tail;
        tail.push_str(text);
        tail.drain(..tail.floor_char_boundary(tail.len().saturating_sub(TAIL_BYTES)));
        Some(json!({ "toolCallId": id, "content": [output(tail)] }))
    }

    pub fn end(&mut self, session: &str, result: &ToolResult, changes: &[FileDiff]) -> Value {
        let id = id(session, &result.call_id);
        let is_edit = self.0.remove(&id).is_some_and(|open| open.is_edit);
        let text = (!is_edit || changes.is_empty()).then(|| output(&result.text));
        let content: Vec<_> =
            text.into_iter().chain(changes.iter().flat_map(diffs::blocks)).collect();
        json!({
            "toolCallId": id,
            "status": if result.is_error { "failed" } else { "completed" },
            "content": content,
        })
    }
}

fn output(text: &str) -> Value {
    content(&blocks::fenced("", &inert(text)))
}
