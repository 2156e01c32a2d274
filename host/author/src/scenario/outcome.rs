//! What a step has led to, as JSON.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use serde_json::{Map, Value, json};
use sideroom_agent::{MessageView, Update};
use sideroom_api::{
    Agent, Call, Failure, Outcome as TurnOutcome, Page, Part, Plugins, Role, Scope, Shelf,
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
        let (host, plugin) = (&self.trial.host, &self.trial.plugin);
        // A step may close its own session, and then expect only what needs none.
        let call = || self.call_for(step);
        Ok(Some(match aspect {
            Aspect::Prompt => {
                let mut sections = host.runtime.prompt_sections(&call()?).await;
                sections.sort_by(|a, b| (a.order, &a.name).cmp(&(b.order, &b.name)));
                sections.into_iter().map(|it| it.text).collect::<Vec<_>>().join("\n\n").into()
            }
            Aspect::ToolList => {
                let tools = host.runtime.tools(&call()?).await.into_iter();
                let tools = tools.map(|it| {
                    let schema = as_json(&it.schema);
                    json!({ "name": it.name, "description": it.description, "schema": schema })
                });
                tools.collect()
            }
            Aspect::Messages => {
                let page = Page { before: None, limit: Page::LARGEST };
                let all = host.agent.messages(self.session_of(step), page)?;
                let all = all.into_iter().map(|it| it.message);
                all.map(|it| json!({ "role": it.role, "text": it.text() })).collect()
            }
            Aspect::Forks => {
                let forks = host.agent.forks(self.session_of(step), plugin)?.into_iter().map(|it| {
                    let data = it.data.as_deref().map(as_json);
                    let mode = it.settings.posture.mode;
                    json!({ "id": it.id, "ephemeral": it.ephemeral, "mode": mode, "data": data })
                });
                forks.collect()
            }
            Aspect::Storage => self.storage(&call()?, self.session_of(step))?,
            Aspect::View => {
                let (call, place) = self.screen_of(step)?;
                view::slots(host, plugin.name(), &call, &place).await?
            }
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

    fn storage(&self, call: &Arc<Call>, session: &str) -> Result<Value> {
        let scopes = [
            ("everywhere", Scope::Everywhere),
            ("workspace", Scope::Workspace(self.grounds.workspace.clone())),
            ("session", Scope::Session(session.into())),
            ("memory", Scope::Memory),
        ];
        let (agent, mut shelves) = (&self.trial.host.agent, Map::new());
        for (name, scope) in scopes {
            let (shelf, mut values) =
                (Shelf { plugin: &self.trial.plugin, scope, call }, Map::new());
            for key in agent.storage_keys(&shelf, "")? {
                let value = agent.storage_get(&shelf, &key)?.unwrap_or_default();
                values.insert(key, as_json(&String::from_utf8_lossy(&value)));
            }
            shelves.insert(name.into(), values.into());
        }
        Ok(shelves.into())
    }
}

/// What the host told its clients.
fn heard(Record { updates, frames, .. }: &Record) -> Outcome {
    let (mut messages, mut approvals, mut notices, mut error) =
        (Vec::new(), Vec::new(), Vec::new(), Value::Null);
    for update in updates {
        match update {
            Update::Message { session, message } => messages.push((session, message)),
            Update::Notice { text, .. } => notices.push(text),
            Update::ApprovalRequested(it) => approvals.push(json!({
                "tool": it.tool,
                "title": it.title,
                "reasons": it.reasons,
                "shown": it.shown.text(),
                "form": it.form,
            })),
            Update::TurnEnded { turn, .. } => {
                if let TurnOutcome::Failed { error: message } = &turn.outcome {
                    error = json!({ "message": message });
                }
            }
            _ => {}
        }
    }
    let texts_of =
        |role| messages.iter().filter(move |(_, it)| it.role == role).map(|(_, it)| &it.text);
    let frames = frames.iter().map(|(kind, data)| json!({ "type": kind, "data": as_json(data) }));
    Outcome::from([
        (Aspect::Answer, json!(texts_of(Role::Assistant).rfind(|text| !text.is_empty()))),
        (Aspect::Approvals, approvals.into()),
        (Aspect::Error, error),
        (Aspect::Frames, frames.collect()),
        (Aspect::ModelNotices, json!(texts_of(Role::Notice).collect::<Vec<_>>())),
        (Aspect::Notices, json!(notices)),
        (Aspect::Tools, tool_calls(&messages)),
    ])
}

fn tool_calls(messages: &[(&String, &MessageView)]) -> Value {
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
