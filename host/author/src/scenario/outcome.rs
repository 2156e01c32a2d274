//! What a step has led to, as JSON.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use sideroom_api::StorageScope;
use sideroom_protocol::{
    Failure, ImageForm, MessageView, Notice, Page, Part, Role, SessionId, Update,
};

use super::format::{Aspect, Step};
use super::player::Player;
use crate::recorder::Record;
use crate::view;

type Outcome = BTreeMap<Aspect, Value>;

impl Player<'_> {
    /// An object with each aspect by its name.
    pub async fn outcome(
        &self,
        step: &Step,
        returned: Result<Value, Failure>,
        record: Record,
        log_before: &str,
    ) -> Result<Value> {
        let mut outcome = heard(&record);
        let (aspect, value) = match (&outcome[&Aspect::Tools][0], returned) {
            (call, _) if step.tool.is_some() && call["is-error"] == true => {
                (Aspect::Error, json!({ "message": call["result"] }))
            }
            (call, _) if step.tool.is_some() && call.is_object() => {
                (Aspect::Result, call["result"].clone())
            }
            (_, Ok(result)) => (Aspect::Result, result),
            (_, Err(failure)) => (Aspect::Error, json!(failure)),
        };
        outcome.insert(aspect, value);
        for aspect in step.aspects() {
            let found = self.look_up(aspect, step).await.with_context(|| aspect.name())?;
            outcome.extend(found.map(|value| (aspect, value)));
        }
        // Last, since looking up calls the plugin too.
        let (log, later) = (self.log(), self.trial.recorder.take());
        outcome.insert(Aspect::Log, log.strip_prefix(log_before).unwrap_or(&log).into());
        outcome.insert(Aspect::Crashes, [record.crashes, later.crashes].concat().into());
        Ok(json!(outcome))
    }

    /// None for an aspect that is heard rather than looked up.
    async fn look_up(&self, aspect: Aspect, step: &Step) -> Result<Option<Value>> {
        let (host, plugin, session) = (self.host(), &self.trial.plugin, self.session_of(step));
        Ok(Some(match aspect {
            Aspect::Prompt => {
                let mut sections = host.inspector().prompt_sections(&session).await?;
                sections.sort_by(|a, b| (a.order, &a.name).cmp(&(b.order, &b.name)));
                sections.into_iter().map(|it| it.text).collect::<Vec<_>>().join("\n\n").into()
            }
            Aspect::ToolList => {
                let tools = host.extensions().tools(&session).await?.into_iter();
                let tools = tools.map(|it| {
                    let schema = as_json(&it.schema);
                    json!({ "name": it.name, "description": it.description, "schema": schema })
                });
                tools.collect()
            }
            Aspect::Messages => {
                let page = Page { before: None, limit: Page::LARGEST };
                let all = host.sessions().messages(&session, page, ImageForm::Link)?.messages;
                all.into_iter().map(|it| json!({ "role": it.role, "text": it.text })).collect()
            }
            Aspect::Context => {
                let pieces = host.inspector().context(&session).await?.into_iter();
                pieces
                    .map(|it| json!({ "kind": it.kind, "tool": it.tool, "text": it.text }))
                    .collect()
            }
            Aspect::Session => json!(host.sessions().summary(&session)?),
            Aspect::Forks => {
                let forks = host.inspector().forks(&session, plugin)?.into_iter().map(|it| {
                    let data = it.data.as_deref().map(as_json);
                    let mode = it.settings.posture.mode;
                    json!({ "id": it.id, "ephemeral": it.ephemeral, "mode": mode, "data": data })
                });
                forks.collect()
            }
            Aspect::Storage => self.storage(&session)?,
            Aspect::View => view::slots(&host, plugin.name(), self.screen_of(step)).await?,
            Aspect::Cards => view::cards(&host, plugin.name(), &session).await?,
            Aspect::Files => self.files(step.expect.get(&aspect)),
            _ => return Ok(None),
        }))
    }

    /// Only those that the pattern names.
    fn files(&self, pattern: Option<&Value>) -> Value {
        let paths = pattern.and_then(Value::as_object).into_iter().flat_map(Map::keys);
        let text_of = |path| {
            let bytes = std::fs::read(self.grounds.workspace.join(path)).ok();
            json!(bytes.as_deref().map(String::from_utf8_lossy))
        };
        paths.map(|path| (path.clone(), text_of(path))).collect()
    }

    fn storage(&self, session: &SessionId) -> Result<Value> {
        let scopes = [
            ("everywhere", StorageScope::Everywhere),
            ("workspace", StorageScope::Workspace(self.grounds.workspace.clone())),
            ("session", StorageScope::Session(session.clone())),
            ("memory", StorageScope::Memory),
        ];
        let values_in = |(name, scope)| {
            let stored = self.trial.host.inspector().storage(session, &self.trial.plugin, scope)?;
            let values =
                stored.into_iter().map(|(key, it)| (key, as_json(&String::from_utf8_lossy(&it))));
            Ok((name, values.collect::<Value>()))
        };
        scopes.into_iter().map(values_in).collect()
    }
}

/// What the host told its clients.
fn heard(Record { updates, frames, .. }: &Record) -> Outcome {
    let (mut messages, mut approvals, mut notices, mut error) =
        (Vec::new(), Vec::new(), Vec::new(), Value::Null);
    for update in updates {
        match update {
            Update::Message { session, message } => messages.push((session, &**message)),
            Update::Notice(Notice { text, .. }) => notices.push(text),
            Update::ApprovalRequested(it) => approvals.push(json!({
                "tool": it.tool,
                "title": it.title,
                "reasons": it.reasons,
                "shown": it.shown.text(),
                "form": it.form,
            })),
            Update::TurnEnded { turn, .. } => {
                if let sideroom_protocol::Outcome::Failed { error: message } = &turn.outcome {
                    error = json!({ "message": message });
                }
            }
            _ => {}
        }
    }
    let texts_of =
        |role| messages.iter().filter(move |(_, it)| it.role == role).map(|(_, it)| &it.text);
    Outcome::from([
        (Aspect::Answer, json!(texts_of(Role::Assistant).rfind(|text| !text.is_empty()))),
        (Aspect::Approvals, approvals.into()),
        (Aspect::Error, error),
        (Aspect::Frames, json!(frames)),
        (Aspect::ModelNotices, json!(texts_of(Role::Notice).collect::<Vec<_>>())),
        (Aspect::Notices, json!(notices)),
        (Aspect::Tools, tool_calls(&messages)),
    ])
}

fn tool_calls(messages: &[(&SessionId, &MessageView)]) -> Value {
    let parts = || {
        messages.iter().flat_map(|(session, it)| it.parts.iter().map(move |part| (session, part)))
    };
    let calls = parts().enumerate().filter_map(|(index, (session, part))| {
        let Part::ToolCall(call) = part else { return None };
        let result = parts().skip(index).find_map(|(other, part)| match part {
            Part::ToolResult(result) if other == session && result.call_id == call.id => {
                Some(result)
            }
            _ => None,
        });
        Some(json!({
            "name": call.name,
            "arguments": as_json(&call.arguments),
            "result": result.map(|it| &it.text),
            "is-error": result.map(|it| it.is_error),
        }))
    });
    calls.collect()
}

fn as_json(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
