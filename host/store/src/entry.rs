//! The entries that a session's log is made of. Their JSON is part of the stored format.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use sideroom_api::{
    Author, CutShort, FileDiff, InboxAction, Message, Outcome, Part, Role, RunId, Section, Seq,
    SessionSettings, Timestamp, ToolDefinition, ToolResult, Usage, WaitingId,
};
use sideroom_journal::Version;

/// The version of each kind's body. All are still at their first.
pub const VERSION: u32 = 1;

/// An entry at its place in a log.
#[derive(Debug, Clone)]
pub struct Logged<T = Entry> {
    pub seq: Seq,
    pub author: Author,
    pub at: Timestamp,
    pub entry: T,
}

macro_rules! entries {
    ($($(#[$about:meta])* $case:ident($body:ty) = $name:literal,)*) => {
        #[derive(Debug, Clone)]
        pub enum Entry {
            $($(#[$about])* $case($body),)*
        }

        /// Which case of [`Entry`] a row holds.
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Kind {
            $($case,)*
        }

        impl Kind {
            pub(crate) fn name(self) -> &'static str {
                match self {
                    $(Self::$case => $name,)*
                }
            }
        }

        impl Entry {
            pub(crate) fn encode(&self) -> serde_json::Result<(Kind, String)> {
                match self {
                    $(Self::$case(body) => Ok((Kind::$case, serde_json::to_string(body)?)),)*
                }
            }

            /// Gives none for a kind that this version does not know.
            pub(crate) fn decode(kind: &str, body: &str) -> serde_json::Result<Option<Self>> {
                match kind {
                    $($name => serde_json::from_str(body).map(Self::$case).map(Some),)*
                    _ => Ok(None),
                }
            }
        }
    };
}

entries! {
    Message(MessageEntry) = "message",
    /// A message that must wait for the last result of its step, kept here in case the turn ends first.
    Deferred(MessageEntry) = "deferred",
    /// The message with this number is no longer part of the conversation.
    Withdrawn(Seq) = "withdrawn",
    /// What a fork is for. Its model reads it as a notice.
    Boundary(String) = "boundary",
    /// The system text and tools from here on.
    Prompt(PromptEntry) = "prompt",
    /// A fork's system text is frozen, but notices have brought it up to these sections.
    SectionsTold(Vec<Section>) = "sections-told",
    /// The message just before it stands in for those before `first_kept`.
    Compaction(Compaction) = "compaction",
    Settings(SessionSettings) = "settings",
    TurnStarted(RunId) = "turn-started",
    TurnEnded(TurnEnd) = "turn-ended",
    Inbox(InboxChange) = "inbox",
    /// The result before it has shown the model this version of a file.
    Seen(SeenFile) = "seen",
    /// Gives a message a name, or takes that away.
    Label(Label) = "label",
    /// Data of the plugin that is its author.
    Plugin(Box<RawValue>) = "plugin",
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct MessageEntry {
    pub message: Message,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub usage: Option<Usage>,
    /// It entered a turn that was already running.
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
    /// The parts of the system text, in their order.
    pub sections: Vec<Section>,
    pub tools: Vec<Arc<ToolDefinition>>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Compaction {
    pub first_kept: Seq,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Label {
    pub message: Seq,
    pub label: Option<String>,
}

/// How a turn ended, and what it used.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TurnEnd {
    pub run: RunId,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The turn failed because its process died.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<CutShort>,
    pub usage: Usage,
    /// In US dollars, if the model's prices are known.
    pub cost: Option<f64>,
    pub context_tokens: u64,
    pub context_window: Option<u64>,
}

/// One change to a session's steers and queue. Replaying them gives what waits.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InboxChange {
    pub action: InboxAction,
    #[serde(rename = "item")]
    pub message: InboxMessage,
    /// How long the queue is afterwards.
    pub depth: usize,
}

/// A message that has been accepted, and not yet given to the model.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InboxMessage {
    pub id: WaitingId,
    pub text: Arc<str>,
    /// Pasted images, then each mentioned file, which is followed by its image if it is one.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub attachments: Arc<[Part]>,
    pub author: Author,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct SeenFile {
    /// Canonical.
    pub path: String,
    pub version: Version,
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

    /// The parts of the message that it holds, if it holds one.
    pub fn parts_mut(&mut self) -> &mut [Part] {
        match self {
            Self::Message(entry) | Self::Deferred(entry) => &mut entry.message.parts,
            Self::Inbox(change) => Arc::make_mut(&mut change.message.attachments),
            _ => &mut [],
        }
    }
}

impl InboxChange {
    /// Whether nothing waits after this change and the rest of its batch, so that a replay can
    /// start there. A queue drains only once no steer is pending, and a step consumes all steers.
    pub fn empties_inbox(&self) -> bool {
        self.depth == 0 && matches!(self.action, InboxAction::Drained | InboxAction::Consumed)
    }
}
