//! An approval or a plugin's question, as a permission request.

use std::sync::Arc;

use agent_client_protocol_schema::v1::{
    AgentRequest, PermissionOption, PermissionOptionKind, RequestPermissionOutcome,
    RequestPermissionRequest, RequestPermissionResponse, SessionUpdate, ToolCall, ToolCallContent,
    ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use serde_json::Value;
use sideroom_protocol::text::spelled_out;
use sideroom_protocol::{AnswerForm, ApprovalRequest, Decision, Remember, Shown};

use super::thread::Thread;
use super::{Editor, tool_calls};
use crate::blocks::fenced;

/// Asks the editor, and hands its answer to the agent. Anything but a choice to allow is a no.
pub async fn ask(editor: Arc<Editor>, thread: Arc<Thread>, request: ApprovalRequest) {
    let ApprovalRequest { id, session, call_id, title, reasons, shown, form, .. } = request;
    let Some(options) = options_for(form) else {
        thread
            .remark(&format!("{title} for a text, which an editor cannot give: {}", shown.text()));
        let _ = editor.host.approvals().answer(&id, Decision::NO).await;
        return;
    };
    let shown_id = tool_calls::id(&session, call_id.as_deref().unwrap_or(&id));
    let shown = ToolCallUpdateFields::new()
        .title(spelled_out(&title))
        .status(ToolCallStatus::Pending)
        .content(content(&reasons, &shown))
        .raw_input(Value::from(shown.text()));
    if call_id.is_none() {
        let mut call = ToolCall::new(shown_id.clone(), "");
        call.update(shown.clone());
        thread.update(SessionUpdate::ToolCall(call));
    }
    let call = ToolCallUpdate::new(shown_id.clone(), shown);
    let offered = options.iter().map(Choice::offered).collect();
    let request = RequestPermissionRequest::new(thread.id.to_string(), call, offered);
    let chosen = match editor.peer.request(AgentRequest::RequestPermissionRequest(request)).await {
        Some(RequestPermissionResponse {
            outcome: RequestPermissionOutcome::Selected(selected),
            ..
        }) => options.into_iter().find(|it| it.id == *selected.option_id.0),
        _ => None,
    };
    let decision = chosen.map_or(Decision::NO, |it| it.decision);
    let status = match (decision.allow, call_id) {
        (false, _) => ToolCallStatus::Failed,
        (true, Some(_)) => ToolCallStatus::InProgress,
        // No result will follow for a call that a plugin made.
        (true, None) => ToolCallStatus::Completed,
    };
    thread.update(tool_calls::status(shown_id, status));
    if let Err(error) = editor.host.approvals().answer_or_refuse(&id, decision).await {
        thread.remark(&format!("The call was refused, as your answer was not stored: {error}"));
    }
}

/// Shows what is to be approved. That takes the place of the model's arguments, which a hook may have rewritten.
fn content(reasons: &[String], shown: &Shown) -> Vec<ToolCallContent> {
    let language = match shown {
        Shown::Command(_) => "sh",
        Shown::Diff(_) => "diff",
        Shown::Arguments(_) => "json",
        Shown::Question(_) => "",
    };
    [("", reasons.join("\n").as_str()), (language, shown.text())]
        .into_iter()
        .filter(|(_, text)| !text.is_empty())
        .map(|(language, text)| fenced(language, &spelled_out(text)).into())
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

    fn offered(&self) -> PermissionOption {
        let kind = match self.decision {
            Decision { allow: false, .. } => PermissionOptionKind::RejectOnce,
            Decision { remember: Remember::Once, .. } => PermissionOptionKind::AllowOnce,
            _ => PermissionOptionKind::AllowAlways,
        };
        PermissionOption::new(self.id.clone(), &self.label, kind)
    }
}

/// Returns the choices to offer, or `None` for a form that needs typed text.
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
