//! A request as a test sees it, the same in every format.

use std::fmt;

use bytes::Bytes;
use serde_json::Value;

use crate::anthropic::Prefix;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    OpenAi,
    Anthropic,
    Responses,
}

impl Format {
    pub const ALL: [Self; 3] = [Self::OpenAi, Self::Anthropic, Self::Responses];

    /// The format's name as an `api`, and that of the provider which tests use for it. `responses`
    /// is not built in, and needs [`crate::MockModel::provider_table`].
    pub fn provider(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Responses => "responses",
        }
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Its place among the well-formed requests, from 0.
    pub index: usize,
    pub format: Format,
    pub model: String,
    pub effort: Option<String>,
    pub system: String,
    pub tools: Vec<Tool>,
    /// Without the system text. Each tool result is a message of its own.
    pub messages: Vec<Message>,
    pub body: Bytes,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    pub name: String,
    pub description: String,
    pub schema: Value,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    User,
    Assistant,
    Tool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Message {
    pub role: Role,
    pub text: String,
    pub thinking: String,
    /// As `data:` URLs.
    pub images: Vec<String>,
    pub calls: Vec<Call>,
    /// The call that a tool result answers.
    pub result_of: Option<String>,
    /// Only the Anthropic format marks a failed tool result.
    pub is_error: bool,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub id: String,
    pub name: String,
    pub arguments: Value,
}

/// What a request's body says, as each format's parser hands it over.
#[derive(Default)]
pub(crate) struct Content {
    pub model: String,
    pub effort: Option<String>,
    pub system: String,
    pub tools: Vec<Tool>,
    pub messages: Vec<Message>,
    /// Only in the Anthropic format.
    pub prefixes: Vec<Prefix>,
}

/// What a benchmark's script knows of a request.
#[derive(Debug, Clone, Copy)]
pub struct Glance<'a> {
    pub index: usize,
    /// How many tool results the history holds.
    pub results: usize,
    pub body: &'a [u8],
}

impl Request {
    pub fn tool_names(&self) -> Vec<&str> {
        self.tools.iter().map(|tool| tool.name.as_str()).collect()
    }

    /// A user message or a tool result: a well-formed request ends with one.
    pub fn last(&self) -> &Message {
        self.messages.last().expect("a well-formed request has a message")
    }

    /// The text of each message in this role, oldest first.
    pub fn texts(&self, role: Role) -> Vec<&str> {
        let in_role = self.messages.iter().filter(|message| message.role == role);
        in_role.map(|message| message.text.as_str()).collect()
    }

    pub fn last_user_text(&self) -> &str {
        self.texts(Role::User).pop().unwrap_or_default()
    }

    /// The text of each tool result, oldest first.
    pub fn results(&self) -> Vec<&str> {
        self.texts(Role::Tool)
    }

    /// How often `text` occurs in the messages, the system text aside.
    pub fn count(&self, text: &str) -> usize {
        self.messages.iter().map(|message| message.text.matches(text).count()).sum()
    }

    pub fn mentions(&self, text: &str) -> bool {
        self.count(text) > 0
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).expect("a well-formed request is JSON")
    }

    /// Whether this body starts with all of `earlier`, but for its closing brackets and the cache
    /// marker that a message may have.
    pub fn extends(&self, earlier: &Self) -> bool {
        let unmarked = |request: &Self| {
            String::from_utf8_lossy(&request.body)
                .replace(r#","cache_control":{"type":"ephemeral"}}"#, "}")
        };
        unmarked(earlier).strip_suffix("]}").is_some_and(|start| unmarked(self).starts_with(start))
    }
}

impl fmt::Display for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { index, model, messages, .. } = self;
        let Message { role, text, .. } = self.last();
        write!(f, "{index}: {model}, {} messages, the last {role:?}: {text:.300}", messages.len())
    }
}
