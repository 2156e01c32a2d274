//! What the APIs demand of a request, whatever its format.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::Value;

use crate::reply::Step;
use crate::request::Content;
use crate::{Format, Reply, Request, Role};

pub(crate) type Checked<T = ()> = Result<T, String>;

macro_rules! require {
    ($condition:expr, $($problem:tt)+) => {
        if !$condition {
            return Err(format!($($problem)+));
        }
    };
}
pub(crate) use require;

pub(crate) fn is_identifier(text: &str) -> bool {
    !text.is_empty()
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte))
}

/// Ties thinking to the model that wrote it.
pub(crate) fn signature(model: &str, thinking: &str) -> String {
    let mut hasher = DefaultHasher::new();
    (model, thinking).hash(&mut hasher);
    format!("signed-{:016x}", hasher.finish())
}

pub(crate) fn parse<T: serde::de::DeserializeOwned>(body: &[u8]) -> Checked<T> {
    serde_json::from_slice(body).map_err(|error| format!("invalid body: {error}"))
}

pub(crate) fn check(content: &Content) -> Checked {
    check_tools(content)?;
    check_history(content)
}

fn check_tools(content: &Content) -> Checked {
    let mut names = HashSet::new();
    for tool in &content.tools {
        let (name, schema) = (&tool.name, &tool.schema);
        require!(is_identifier(name) && name.len() <= 64, "illegal tool name {name:?}");
        require!(names.insert(name), "two tools are named {name}");
        require!(schema["type"] == "object", "the schema of {name} is not of type object");
        for key in ["oneOf", "anyOf", "allOf"] {
            require!(schema.get(key).is_none(), "the schema of {name} has {key} at its top");
        }
    }
    Ok(())
}

fn check_history(content: &Content) -> Checked {
    let mut ids = HashSet::new();
    let mut unanswered = HashSet::new();
    for (at, message) in content.messages.iter().enumerate() {
        if let Some(id) = &message.result_of {
            require!(unanswered.remove(id), "message {at} answers {id}, which awaits no result");
            continue;
        }
        require!(unanswered.is_empty(), "{unanswered:?} have no result before message {at}");
        require!(
            !message.text.trim().is_empty()
                || !message.calls.is_empty()
                || !message.images.is_empty(),
            "message {at} is empty"
        );
        for call in &message.calls {
            let id = &call.id;
            require!(ids.insert(id), "the call id {id} is used twice");
            require!(is_identifier(&call.name), "call {id} has the illegal name {:?}", call.name);
            require!(
                matches!(call.arguments, Value::Object(_)),
                "the arguments of call {id} are not an object"
            );
            unanswered.insert(id);
        }
    }
    require!(unanswered.is_empty(), "{unanswered:?} have no result");
    require!(
        content.messages.last().is_some_and(|last| last.role != Role::Assistant),
        "the messages must end with a user message or a tool result"
    );
    Ok(())
}

/// The `reasoning_content` given out. It has no signature, so the mock remembers whose it is.
#[derive(Default)]
pub(crate) struct Reasonings(Vec<Reasoning>);

struct Reasoning {
    model: String,
    text: String,
    call_ids: Vec<String>,
}

impl Reasonings {
    pub fn remember(&mut self, request: &Request, reply: &Reply) {
        let thoughts = reply.steps.iter().filter_map(|step| match step {
            Step::Thinking(text) | Step::HalfSignedThinking(text) => Some(text.as_str()),
            _ => None,
        });
        let text: String = thoughts.collect();
        if request.format == Format::OpenAi && !text.is_empty() {
            let call_ids = reply.calls().filter_map(|call| call.id.clone()).collect();
            self.0.push(Reasoning { model: request.model.clone(), text, call_ids });
        }
    }

    /// As DeepSeek does, wants reasoning back with the calls that it led to.
    pub fn check(&self, content: &Content) -> Checked {
        let model = &content.model;
        let own = || self.0.iter().filter(|reasoning| reasoning.model == *model);
        for (at, message) in content.messages.iter().enumerate() {
            require!(
                message.thinking.is_empty() || own().any(|own| own.text == message.thinking),
                "message {at} has reasoning_content that {model} did not write"
            );
            let reasoned = |id| own().any(|own| own.call_ids.contains(id));
            require!(
                !message.thinking.is_empty()
                    || !message.calls.iter().any(|call| reasoned(&call.id)),
                "the reasoning_content of message {at} must be passed back"
            );
        }
        Ok(())
    }
}
