//! A session as a client first sees it. [`crate::Update`]s carry on from there.

use serde::Serialize;
use utoipa::ToSchema;

use crate::{
    ApprovalRequest, FileDiff, Part, Role, SessionSummary, Spending, Timestamp, TurnSummary, Usage,
    Waiting,
};

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct MessageView {
    /// A number, which grows with the log.
    pub id: String,
    pub role: Role,
    /// Its prose or its tool result.
    pub text: String,
    pub parts: Vec<Part>,
    /// For a tool's result, the files that its call changed.
    pub diffs: Vec<FileDiff>,
    pub at: Timestamp,
    /// The plugin that wrote or submitted it.
    pub plugin: Option<String>,
    pub model: Option<String>,
    pub usage: Option<Usage>,
    /// What the turn that ended with it has used, if it used any tokens.
    pub spending: Option<Spending>,
    /// The turn that ended with it. A `session.message` update comes before that end, and has none.
    pub turn: Option<TurnSummary>,
    /// It entered a turn that was already running.
    pub steer: bool,
    /// A compaction wrote it. The model reads it in place of earlier messages.
    pub summary: bool,
    /// It comes from the parent, before the fork's cut.
    pub inherited: bool,
}

/// What the running turn has streamed and not yet stored.
#[derive(Debug, Clone, Default, Serialize, ToSchema)]
pub struct Partial {
    pub text: String,
    pub thinking: String,
    /// The tool calls that have started and have no result yet, in their order.
    pub running: Vec<String>,
    /// The first of those, which is the only one that can print.
    pub call_id: Option<String>,
    /// The end of what that call has printed.
    pub output: String,
}

#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Snapshot {
    #[serde(flatten)]
    pub summary: SessionSummary,
    /// The newest messages, oldest first.
    pub messages: Vec<MessageView>,
    /// Whether there are earlier messages.
    pub has_more: bool,
    /// The queued messages, the next one first. While no turn runs, they are held.
    pub queue: Vec<Waiting>,
    /// The messages that wait for the running turn's next step.
    pub steers: Vec<Waiting>,
    pub partial: Option<Partial>,
    pub approvals: Vec<ApprovalRequest>,
    pub last_turn: Option<TurnSummary>,
}

/// A page of a session's history.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct MessagePage {
    /// Oldest first.
    pub messages: Vec<MessageView>,
    /// Whether there are earlier messages.
    pub has_more: bool,
}
