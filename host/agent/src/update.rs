//! What clients are told as it happens.

use serde::Serialize;
use sideroom_api::{InboxAction, Level, Waiting};
use utoipa::ToSchema;

use crate::{ApprovalRequest, MessageView, SessionSummary, TurnSummary};

/// Its methods are called while the session is locked, in the order of that session's changes. They
/// must return at once and call nothing on the agent.
pub trait Observer: Send + Sync {
    fn update(&self, update: Update);
    /// A plugin's frame. `data` is valid JSON.
    fn frame(&self, kind: &str, data: String);
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(tag = "type", content = "data")]
pub enum Update {
    /// A stored session was made, renamed or set up anew, or has started or stopped running.
    #[serde(rename = "session.changed")]
    Changed(SessionSummary),
    /// With `for_session`, a plugin waits there for this turn, whose answer is not meant for the user.
    #[serde(rename = "session.turn-started")]
    TurnStarted { session: String, run: String, for_session: Option<String> },
    /// It is stored. If it is the model's, it takes the place of what was streamed.
    #[serde(rename = "session.message")]
    Message { session: String, message: MessageView },
    /// The message's turn failed to start, and its text heads the queue again.
    #[serde(rename = "session.withdrawn")]
    Withdrawn { session: String, id: String },
    #[serde(rename = "session.text")]
    Text { session: String, text: String },
    #[serde(rename = "session.thinking")]
    Thinking { session: String, text: String },
    /// The streamed text and thinking start again.
    #[serde(rename = "session.retrying")]
    Retrying { session: String, attempt: u32, wait_ms: u64, cause: String },
    #[serde(rename = "session.tool-started")]
    ToolStarted { session: String, call_id: String },
    #[serde(rename = "session.tool-output")]
    ToolOutput { session: String, call_id: String, text: String },
    /// `depth` counts the queue afterwards.
    #[serde(rename = "session.inbox")]
    Inbox { session: String, action: InboxAction, message: Waiting, depth: usize },
    #[serde(rename = "session.turn-ended")]
    TurnEnded { session: String, turn: TurnSummary },
    /// The session is gone, and these messages were never delivered.
    #[serde(rename = "session.closed")]
    Closed { session: String, undelivered: Vec<Waiting> },
    #[serde(rename = "approval.requested")]
    ApprovalRequested(ApprovalRequest),
    /// It was answered, or its call was stopped.
    #[serde(rename = "approval.settled")]
    ApprovalSettled { session: String, id: String },
    /// For the user. With neither a session nor a workspace, it concerns all.
    #[serde(rename = "host.notice")]
    Notice {
        session: Option<String>,
        workspace: Option<String>,
        plugin: Option<String>,
        level: Level,
        text: String,
        /// The lists of plugins and consents say the same, so a client that shows those can skip it.
        is_listed: bool,
    },
}
