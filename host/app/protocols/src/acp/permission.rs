//! An approval, as a permission request.

use std::sync::Arc;

use serde_json::json;
use sideroom_agent::{ApprovalRequest, Decision, Remember, Shown};
use sideroom_core::terminal::spelled_out;

use super::thread::Thread;
use super::{Editor, tool_calls};
use crate::blocks::fenced;

pub const REFUSAL: Decision = Decision { allow: false, remember: Remember::Once };

/// An id, a kind, a label, and for how long it allows the call.
const OPTIONS: [(&str, &str, &str, Option<Remember>); 4] = [
    ("once", "allow_once", "Allow", Some(Remember::Once)),
    ("session", "allow_always", "Allow in this session", Some(Remember::Session)),
    ("workspace", "allow_always", "Allow in this workspace", Some(Remember::Workspace)),
    ("refuse", "reject_once", "Refuse", None),
];

/// Anything but a choice to allow is a no.
pub async fn ask(editor: Arc<Editor>, thread: Arc<Thread>, request: ApprovalRequest) {
    let ApprovalRequest { id, session, call_id, title, reasons, shown, .. } = request;
    let (language, subject) = match &shown {
        Shown::Command(line) => ("sh", line),
        Shown::Diff(diff) => ("diff", diff),
        Shown::Arguments(json) => ("json", json),
    };
    // These take the place of the model's arguments, which a hook may have rewritten.
    let content = [("", &reasons.join("\n")), (language, subject)]
        .map(|(language, text)| tool_calls::content(&fenced(language, &spelled_out(text))));
    let shown_id = tool_calls::id(&session, call_id.as_ref().unwrap_or(&id));
    let call = json!({
        "toolCallId": shown_id,
        "title": spelled_out(&title),
        "status": "pending",
        "content": content,
        "rawInput": subject,
    });
    if call_id.is_none() {
        thread.update("tool_call", call.clone());
    }
    let options =
        OPTIONS.map(|(id, kind, name, _)| json!({ "optionId": id, "kind": kind, "name": name }));
    let params = json!({ "sessionId": thread.id, "toolCall": call, "options": options });
    let answer = editor.peer.request("session/request_permission", params).await;

    let outcome = &answer.unwrap_or_default()["outcome"];
    let chosen = OPTIONS.iter().find(|(id, ..)| outcome["optionId"] == *id);
    let remember = chosen.filter(|_| outcome["outcome"] == "selected").and_then(|option| option.3);
    let status = match (remember, call_id) {
        (None, _) => "failed",
        (Some(_), Some(_)) => "in_progress",
        // No result will follow for a call that a plugin made.
        (Some(_), None) => "completed",
    };
    thread.update("tool_call_update", json!({ "toolCallId": shown_id, "status": status }));
    let decision = remember.map_or(REFUSAL, |remember| Decision { allow: true, remember });
    if let Err(error) = editor.host.agent.answer_approval(&id, decision)
        && editor.host.agent.answer_approval(&id, REFUSAL).is_ok()
    {
        thread.remark(&format!("The call was refused, as your answer was not stored: {error}"));
    }
}
