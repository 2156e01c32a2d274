//! Sessions, as seen from outside the agent.

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{Adjustments, Image, Message, PluginId, Posture, RunId, SessionId, WaitingId};

/// Milliseconds since the Unix epoch.
pub type Timestamp = u64;

pub fn now() -> Timestamp {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as Timestamp)
}

/// A place in a session's log. A fork numbers its own entries on from its cut.
pub type Seq = u64;

/// All that is known of a session without reading its log.
#[derive(Debug, Clone, PartialEq)]
pub struct Header {
    pub id: SessionId,
    /// Canonical.
    pub workspace: PathBuf,
    pub parent: Option<SessionId>,
    /// The last of the parent's entries that it inherits.
    pub cut: Seq,
    /// The plugin whose fork it is. The user's own sessions have none.
    pub owner: Option<PluginId>,
    /// A plugin that keeps it, or a session that it comes from, read-only.
    pub held_by: Option<PluginId>,
    /// JSON that the owner attached.
    pub data: Option<String>,
    pub ephemeral: bool,
    pub title: String,
    pub settings: SessionSettings,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    /// Greater for a session that was active later, whatever the clock has said.
    pub activity: u64,
}

impl Header {
    /// A session of the user's own, made now.
    pub fn new(id: SessionId, workspace: PathBuf, settings: SessionSettings) -> Self {
        let created_at = now();
        Self {
            ephemeral: id.is_ephemeral(),
            id,
            workspace,
            parent: None,
            cut: 0,
            owner: None,
            held_by: None,
            data: None,
            title: String::new(),
            settings,
            created_at,
            updated_at: created_at,
            activity: 0,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SessionSettings {
    pub model: String,
    pub effort: Option<String>,
    pub posture: Posture,
    /// A lower limit than the host's own.
    pub message_bytes: Option<usize>,
    #[serde(default, skip_serializing_if = "Adjustments::is_empty")]
    pub adjustments: Adjustments,
}

impl SessionSettings {
    pub fn new(model: String, effort: Option<String>, posture: Posture) -> Self {
        Self { model, effort, posture, message_bytes: None, adjustments: Adjustments::new() }
    }

    /// A plugin that keeps the session read-only.
    pub fn holder(&self) -> Option<&PluginId> {
        self.adjustments.iter().find(|(_, it)| it.holds_read_only).map(|(plugin, _)| plugin)
    }

    /// Ends each plugin's hold.
    pub fn release(&mut self) {
        self.adjustments.values_mut().for_each(|it| it.holds_read_only = false);
        self.adjustments.retain(|_, it| *it != Default::default());
    }
}

/// Who wrote a log entry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(into = "String", from = "String")]
pub enum Author {
    User,
    Model,
    Host,
    Plugin(PluginId),
}

impl Author {
    pub fn as_str(&self) -> &str {
        match self {
            Self::User => "user",
            Self::Model => "model",
            Self::Host => "host",
            Self::Plugin(plugin) => plugin.as_str(),
        }
    }

    pub fn plugin(&self) -> Option<&PluginId> {
        match self {
            Self::Plugin(plugin) => Some(plugin),
            _ => None,
        }
    }
}

impl From<String> for Author {
    fn from(stored: String) -> Self {
        match stored.as_str() {
            "user" => Self::User,
            "model" => Self::Model,
            "host" => Self::Host,
            _ => Self::Plugin(stored.into()),
        }
    }
}

impl From<Author> for String {
    fn from(author: Author) -> Self {
        author.as_str().to_owned()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct LoggedMessage {
    pub seq: Seq,
    pub message: Message,
}

/// The newest `limit` items that come before `before`.
#[derive(Debug, Clone, Copy)]
pub struct Page {
    pub before: Option<Seq>,
    pub limit: usize,
}

impl Page {
    pub const LARGEST: usize = 1000;

    /// From a client's words: `before` is an id that an earlier page gave.
    pub fn parse(before: Option<&str>, limit: usize) -> crate::Result<Self> {
        Ok(Self { before: before.map(parse_seq).transpose()?, limit: limit.min(Self::LARGEST) })
    }
}

/// The place in the log that the id of a message or an entry stands for.
pub fn parse_seq(id: &str) -> crate::Result<Seq> {
    let not_an_id =
        |_| crate::Error::Invalid(format!("`{id}` is not an id; use one from an earlier page"));
    id.parse::<u32>().map(Seq::from).map_err(not_an_id)
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Cut {
    #[default]
    LastStep,
    LastTurn,
    Empty,
    /// With the message of this number.
    After(Seq),
}

/// See `fork-options` in wit/sessions.wit.
#[derive(Debug, Clone)]
pub struct ForkOptions {
    pub ephemeral: bool,
    pub cut: Cut,
    pub posture: Posture,
    pub model: Option<String>,
    pub message_bytes: Option<usize>,
    pub boundary: Option<String>,
    pub context: Option<String>,
    pub key: Option<String>,
    pub data: Option<String>,
}

impl Default for ForkOptions {
    fn default() -> Self {
        Self {
            ephemeral: false,
            cut: Cut::default(),
            posture: Posture::WIDEST,
            model: None,
            message_bytes: None,
            boundary: None,
            context: None,
            key: None,
            data: None,
        }
    }
}

/// What becomes of a message that is submitted during a turn.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum WhenBusy {
    Steer,
    #[default]
    Queue,
}

/// What became of a submitted message.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Receipt {
    Started {
        run: RunId,
    },
    Steered {
        id: WaitingId,
        run: RunId,
    },
    /// `demoted`: it was meant as a steer, but no turn could take it.
    Queued {
        id: WaitingId,
        depth: usize,
        demoted: bool,
    },
}

/// A message that was taken out of the queue.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
pub struct TakenBack {
    pub text: String,
    /// Those that were sent with it, and not mentioned in it.
    pub images: Vec<Image>,
    /// How many entries the queue now has.
    pub depth: usize,
}

/// A message that has not been delivered.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Waiting {
    pub id: WaitingId,
    pub text: String,
}
