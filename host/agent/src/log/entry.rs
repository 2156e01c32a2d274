//! What a session's log is made of.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sideroom_api::{
    Author, FileDiff, Message, Role, Section, Seq, Settings, Timestamp, ToolDefinition, ToolResult,
    Usage,
};
use sideroom_tools::Seen;

use crate::TurnSummary;
use crate::inbox::Change;

/// Of every kind's body, so far.
pub const VERSION: u32 = 1;

#[derive(Debug, Clone)]
pub struct Logged<T = Entry> {
    pub seq: Seq,
    pub author: Author,
    pub at: Timestamp,
    pub entry: T,
}

macro_rules! entries {
    ($($(#[$about:meta])* $case:ident($body:ty) = $constant:ident $name:literal,)*) => {
        #[derive(Debug, Clone)]
        pub enum Entry {
            $($(#[$about])* $case($body),)*
        }

        /// The stored names of the kinds.
        pub mod kind {
            $(pub const $constant: &str = $name;)*
        }

        impl Entry {
            pub fn encode(&self) -> serde_json::Result<(&'static str, String)> {
                match self {
                    $(Self::$case(body) => Ok((kind::$constant, serde_json::to_string(body)?)),)*
                }
            }

            /// None for a kind that this version does not know.
            pub fn decode(kind: &str, body: &str) -> serde_json::Result<Option<Self>> {
                match kind {
                    $(kind::$constant => serde_json::from_str(body).map(Self::$case).map(Some),)*
                    _ => Ok(None),
                }
            }
        }
    };
}

entries! {
    Message(MessageEntry) = MESSAGE "message",
    /// The message with this number is no longer part of the conversation.
    Withdrawn(Seq) = WITHDRAWN "withdrawn",
    /// What a fork is for. Its model reads it as a notice.
    Boundary(String) = BOUNDARY "boundary",
    /// The system text and tools from here on.
    Prompt(PromptEntry) = PROMPT "prompt",
    /// A fork's system text is frozen, but notices have brought it up to these sections.
    SectionsTold(Vec<Section>) = SECTIONS_TOLD "sections-told",
    /// The message just before it stands in for those before `first_kept`.
    Compaction(Compaction) = COMPACTION "compaction",
    Settings(Settings) = SETTINGS "settings",
    /// With the id of its run.
    TurnStarted(String) = TURN_STARTED "turn-started",
    TurnEnded(TurnSummary) = TURN_ENDED "turn-ended",
    Inbox(Change) = INBOX "inbox",
    /// The result before it has shown the model this version of a file.
    Seen(Seen) = SEEN "seen",
    /// Belongs to its author.
    Plugin(Box<RawValue>) = PLUGIN "plugin",
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MessageEntry {
    pub message: Message,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub steer: bool,
    /// A compaction wrote it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub summary: bool,
    /// A notice's key, as `plugin:key`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// What the call of this result changed. Only clients get these.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub diffs: Vec<FileDiff>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PromptEntry {
    /// In their order.
    pub sections: Vec<Section>,
    pub tools: Vec<Arc<ToolDefinition>>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Compaction {
    pub first_kept: Seq,
}

impl From<Message> for MessageEntry {
    fn from(message: Message) -> Self {
        Self { message, usage: None, steer: false, summary: false, key: None, diffs: Vec::new() }
    }
}

impl Entry {
    pub fn text(role: Role, text: impl Into<String>) -> Self {
        Self::Message(Message::from_text(role, text).into())
    }

    pub fn result(call_id: String, text: String, is_error: bool) -> Self {
        Self::Message(Message::from_result(ToolResult { call_id, text, is_error }).into())
    }
}
