//! An approval or a plugin's question, as a permission request.

use std::sync::Arc;

use agent_client_protocol_schema::v1::{
    AgentRequest, PermissionOption, PermissionOptionKind, RequestPermissionOutcome,
    RequestPermissionRequest, RequestPermissionResponse, SessionUpdate, ToolCall, ToolCallContent,
    ToolCallId, ToolCallStatus, ToolCallUpdate, ToolCallUpdateFields,
};
use serde_json::Value;
use sideroom_protocol::text::spelled_out;
use sideroom_protocol::{AnswerForm, ApprovalRequest, Decision, Remember, Rule, Shown};

use super::thread::Thread;
use super::{Editor, tool_calls};
use crate::blocks::fenced;

/// Asks the editor, and hands its answer to the agent. Anything but a choice to allow is a no.
pub async fn ask(editor: Arc<Editor>, thread: Arc<Thread>, request: ApprovalRequest) {
    let ApprovalRequest { id, session, call_id, title, reasons, shown, form, rule, .. } = request;
    let Some(options) = options_for(form, rule.as_ref()) else {
        thread
            .remark(&format!("{title} for a text, which an editor cannot give: {}", shown.text()));
        let _ = editor.host.approvals().answer(&id, Decision::NO).await;
        return;
    };
    // The card of a command that already runs goes on showing its output, whatever the answer is.
    let call_id = call_id.filter(|_| !matches!(rule, Some(Rule::Host { .. } | Rule::Port { .. })));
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
    let mut card = Card {
        thread: &thread,
        id: shown_id,
        status: call_id.is_none().then_some(ToolCallStatus::Failed),
    };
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
    card.status = Some(match (decision.allow, call_id) {
        (false, _) => ToolCallStatus::Failed,
        (true, Some(_)) => ToolCallStatus::InProgress,
        // No result will follow for a card that only asks.
        (true, None) => ToolCallStatus::Completed,
    });
    drop(card);
    if let Err(error) = editor.host.approvals().answer_or_refuse(&id, decision).await {
        thread.remark(&format!("The call was refused, as your answer was not stored: {error}"));
    }
}

/// Gives a request's card its status once the wait is over, also if the request is withdrawn.
struct Card<'a> {
    thread: &'a Thread,
    id: ToolCallId,
    status: Option<ToolCallStatus>,
}

impl Drop for Card<'_> {
    fn drop(&mut self) {
        if let Some(status) = self.status {
            self.thread.update(tool_calls::status(self.id.clone(), status));
        }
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
fn options_for(form: Option<AnswerForm>, rule: Option<&Rule>) -> Option<Vec<Choice>> {
    let no = |label| Choice::new("refuse", label, Decision::NO);
    Some(match form {
        None => ways_to_allow(rule).into_iter().chain([no("Refuse")]).collect(),
        Some(AnswerForm::Confirm) => {
            vec![Choice::new("once", "Yes", Decision::yes(Remember::Once)), no("No")]
        }
        Some(AnswerForm::Choose { choices }) => {
            let choice = |(id, text): (usize, &String)| {
                Choice::new(id, text, Decision::saying(text.clone()))
            };
            choices.iter().enumerate().map(choice).chain([no("Skip")]).collect()
        }
        Some(AnswerForm::Input) => return None,
    })
}

fn ways_to_allow(rule: Option<&Rule>) -> Vec<Choice> {
    let (once, lasting) = match rule {
        Some(Rule::Host { .. }) => ("Allow for this command", "Allow this host"),
        Some(Rule::Port { .. }) => ("Allow for this command", "Allow this port"),
        Some(Rule::Command { .. }) => ("Allow", "Allow this exact command"),
        _ => ("Allow", "Allow"),
    };
    let scopes = [("session", Remember::Session), ("workspace", Remember::Workspace)];
    let mut choices = vec![Choice::new("once", once, Decision::yes(Remember::Once))];
    choices.extend(scopes.map(|(scope, remember)| {
        Choice::new(scope, &format!("{lasting} in this {scope}"), Decision::yes(remember))
    }));
    if let Some(Rule::Command { prefix, access }) = rule {
        choices.extend(scopes.map(|(scope, remember)| {
            let label = format!("Allow any `{prefix} …` {access} in this {scope}");
            Choice::new(format!("prefix-{scope}"), &label, Decision::yes_to_rule(remember))
        }));
    }
    choices
}
