//! Tool calls as an editor draws them.

use std::collections::HashMap;
use std::path::Path;

use agent_client_protocol_schema::v1::{
    self as acp, SessionUpdate, ToolCallContent, ToolCallId, ToolCallLocation, ToolCallStatus,
    ToolCallUpdate, ToolCallUpdateFields, ToolKind,
};
use serde_json::Value;
use sideroom_protocol::text::{inert, on_one_line};
use sideroom_protocol::{FileDiff, ToolCall, ToolResult, expand_home};

use super::diffs;
use crate::blocks;

/// How much of a running command's output is shown. Each update repeats all of it.
const TAIL_BYTES: usize = 4096;
const TITLE_LETTERS: usize = 200;

/// The calls that have no result yet.
#[derive(Default)]
pub struct ToolCalls(HashMap<ToolCallId, Open>);

#[derive(Default)]
struct Open {
    /// Whether the call edits a file, in which case its diff is shown in place of its result.
    is_edit: bool,
    tail: String,
}

/// Makes a call's id unique in a thread, whose sessions may have calls with equal ids.
pub fn id(session: &str, call: &str) -> ToolCallId {
    format!("{session}:{call}").into()
}

/// Returns the update that changes only a call's status.
pub fn status(id: ToolCallId, status: ToolCallStatus) -> SessionUpdate {
    SessionUpdate::ToolCallUpdate(ToolCallUpdate::new(
        id,
        ToolCallUpdateFields::new().status(status),
    ))
}

impl ToolCalls {
    pub fn begin(&mut self, session: &str, workspace: &Path, call: &ToolCall) -> acp::ToolCall {
        let input: Value = serde_json::from_str(&call.arguments).unwrap_or_default();
        let (kind, subject) = match call.name.as_str() {
            "read" => (ToolKind::Read, "path"),
            "write" | "edit" => (ToolKind::Edit, "path"),
            "glob" | "grep" => (ToolKind::Search, "pattern"),
            "bash" | "job_output" | "job_kill" => (ToolKind::Execute, "command"),
            _ => (ToolKind::Other, ""),
        };
        let title = format!("{} {}", call.name, input[subject].as_str().unwrap_or_default());
        let path = (input["path"].as_str().filter(|_| kind != ToolKind::Other))
            .map(|path| workspace.join(expand_home(Path::new(path))).display().to_string());
        let line = input["offset"].as_u64().and_then(|line| u32::try_from(line).ok());
        let location = path.map(|path| ToolCallLocation::new(path).line(line));
        let id = id(session, &call.id);
        self.0.insert(id.clone(), Open { is_edit: kind == ToolKind::Edit, ..Open::default() });
        acp::ToolCall::new(id, on_one_line(&title, TITLE_LETTERS))
            .kind(kind)
            .locations(location.into_iter().collect())
            .raw_input(input)
    }

    pub fn print(&mut self, session: &str, call: &str, text: &str) -> Option<ToolCallUpdate> {
        let id = id(session, call);
        let tail = &mut self.0.get_mut(&id)?.tail;
        tail.push_str(text);
        tail.drain(..tail.floor_char_boundary(tail.len().saturating_sub(TAIL_BYTES)));
        Some(ToolCallUpdate::new(id, ToolCallUpdateFields::new().content(vec![output(tail)])))
    }

    pub fn end(
        &mut self,
        session: &str,
        result: &ToolResult,
        changes: &[FileDiff],
    ) -> ToolCallUpdate {
        let id = id(session, &result.call_id);
        let is_edit = self.0.remove(&id).is_some_and(|open| open.is_edit);
        let text = (!is_edit || changes.is_empty()).then(|| output(&result.text));
        let content: Vec<_> =
            text.into_iter().chain(changes.iter().flat_map(diffs::blocks)).collect();
        let status =
            if result.is_error { ToolCallStatus::Failed } else { ToolCallStatus::Completed };
        ToolCallUpdate::new(id, ToolCallUpdateFields::new().status(status).content(content))
    }
}

fn output(text: &str) -> ToolCallContent {
    blocks::fenced("", &inert(text)).into()
}
