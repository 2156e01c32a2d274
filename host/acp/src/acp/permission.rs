//! An approval or a plugin's question, as a permission request.

use std::sync::Arc;

use serde_json::{Value, json};
use sideroom_agent::{ApprovalRequest, Decision, Remember};
use sideroom_api::{AnswerForm, Shown};
use sideroom_core::terminal::spelled_out;

use super::thread::Thread;
use super::{Editor, tool_calls};
use crate::blocks::fenced;

/// Anything but a choice to allow is a no.
pub async fn ask(editor: Arc<Editor>, thread: Arc<Thread>, request: ApprovalRequest) {
    let ApprovalRequest { id, session, call_id, title, reasons, shown, form, .. } = request;
    let Some(options) = options_for(form) else {
        thread
            .remark(&format!("{title} for a text, which an editor cannot give: {}", shown.text()));
        let _ = editor.host.agent.answer_approval(&id, Decision::NO);
        return;
    };
    let shown_id = tool_calls::id(&session, call_id.as_ref().unwrap_or(&id));
    let call = json!({
        "toolCallId": shown_id,
        "title": spelled_out(&title),
        "status": "pending",
        "content": content(&reasons, &shown),
        "rawInput": shown.text(),
    });
    if call_id.is_none() {
        thread.update("tool_call", call.clone());
    }
    let offered: Vec<_> = options.iter().map(Choice::offered).collect();
    let params = json!({ "sessionId": thread.id, "toolCall": call, "options": offered });
    let answer = editor.peer.request("session/request_permission", params).await;

    let outcome = &answer.unwrap_or_default()["outcome"];
    let chosen = options
        .into_iter()
        .find(|it| outcome["outcome"] == "selected" && outcome["optionId"] == it.id);
    let decision = chosen.map_or(Decision::NO, |it| it.decision);
    let status = match (decision.allow, call_id) {
        (false, _) => "failed",
        (true, Some(_)) => "in_progress",
        // No result will follow for a call that a plugin made.
        (true, None) => "completed",
    };
    thread.update("tool_call_update", json!({ "toolCallId": shown_id, "status": status }));
    if let Err(error) = editor.host.agent.answer_or_refuse(&id, decision) {
        thread.remark(&format!("The call was refused, as your answer was not stored: {error}"));
    }
}

/// It takes the place of the model's arguments, which a hook may have rewritten.
fn content(reasons: &[String], shown: &Shown) -> Vec<Value> {
    let language = match shown {
        Shown::Command(_) => "sh",
        Shown::Diff(_) => "diff",
        Shown::Arguments(_) => "json",
        Shown::Question(_) => "",
    };
    [("", reasons.join("\n").as_str()), (language, shown.text())]
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(language, text)| tool_calls::content(&fenced(language, &spelled_out(text))))
        .collect()
}

struct Choice {
    id: String,
    label: String,
    decision: Decision,
}

impl Choice {
    fn new(id: impl ToString, label: &str, decision: Decision) -> Self {
        Self { id: id.to_string(), label: spelled_out(label), decision }
    }

    fn offered(&self) -> Value {
        let kind = match self.decision {
            Decision { allow: false, .. } => "reject_once",
            Decision { remember: Remember::Once, .. } => "allow_once",
            _ => "allow_always",
        };
        json!({ "optionId": self.id, "kind": kind, "name": self.label })
    }
}

/// None for a form that takes more than a click.
fn options_for(form: Option<AnswerForm>) -> Option<Vec<Choice>> {
    let yes = |id, label, remember| Choice::new(id, label, Decision::yes(remember));
    let no = |label| Choice::new("refuse", label, Decision::NO);
    Some(match form {
        None => vec![
            yes("once", "Allow", Remember::Once),
            yes("session", "Allow in this session", Remember::Session),
            yes("workspace", "Allow in this workspace", Remember::Workspace),
            no("Refuse"),
        ],
        Some(AnswerForm::Confirm) => vec![yes("once", "Yes", Remember::Once), no("No")],
        Some(AnswerForm::Choose { choices }) => {
            let choice = |(id, text): (usize, &String)| {
                Choice::new(id, text, Decision::saying(text.clone()))
            };
            choices.iter().enumerate().map(choice).chain([no("Skip")]).collect()
        }
        Some(AnswerForm::Input) => return None,
    })
}
