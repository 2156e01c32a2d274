//! What clients are told as it happens.

use serde::Serialize;
use utoipa::ToSchema;

use crate::view::{Compose, Notify, Open, Show, Stale};
use crate::{
    ApprovalId, ApprovalRequest, Frame, InboxAction, Level, MessageView, RunId, SessionId,
    SessionSummary, TurnSummary, Waiting, WaitingId,
};

/// Hears all that happens in a host. Its methods are called from any thread while the session is
/// locked, in the order of that session's changes. They must return at once and call nothing on the host.
pub trait Observer: Send + Sync {
    fn update(&self, update: Update);
    /// A plugin has sent a frame of its own, which only a client of that plugin can read.
    fn frame(&self, _frame: Frame) {}
}

#[derive(Debug, Clone, Serialize, ToSchema)]
#[serde(tag = "type", content = "data")]
pub enum Update {
    /// A stored session was made, renamed or set up anew, or has started or stopped running.
    #[serde(rename = "session.changed")]
    Changed(SessionSummary),
    /// With `for_session`, a plugin waits there for this turn, whose answer is not meant for the user.
    #[serde(rename = "session.turn-started")]
    TurnStarted { session: SessionId, run: RunId, for_session: Option<SessionId> },
    /// A message has been stored. If it is the model's, it takes the place of what was streamed.
    #[serde(rename = "session.message")]
    Message { session: SessionId, message: Box<MessageView> },
    /// The message's turn failed to start, and its text heads the queue again.
    #[serde(rename = "session.withdrawn")]
    Withdrawn { session: SessionId, id: String },
    #[serde(rename = "session.text")]
    Text { session: SessionId, text: String },
    #[serde(rename = "session.thinking")]
    Thinking { session: SessionId, text: String },
    /// The streamed text and thinking start again.
    #[serde(rename = "session.retrying")]
    Retrying { session: SessionId, attempt: u32, wait_ms: u64, cause: String },
    #[serde(rename = "session.tool-started")]
    ToolStarted { session: SessionId, call_id: String },
    #[serde(rename = "session.tool-output")]
    ToolOutput { session: SessionId, call_id: String, text: String },
    /// A waiting message has come, moved or gone. `queue`, `steers` and `depth` are as they are afterwards.
    /// The first two hold only ids, since each text may be megabytes long.
    #[serde(rename = "session.inbox")]
    Inbox {
        session: SessionId,
        action: InboxAction,
        message: Waiting,
        depth: usize,
        queue: Vec<WaitingId>,
        steers: Vec<WaitingId>,
    },
    #[serde(rename = "session.turn-ended")]
    TurnEnded { session: SessionId, turn: TurnSummary },
    /// The session is gone, and these messages were never delivered.
    #[serde(rename = "session.closed")]
    Closed { session: SessionId, undelivered: Vec<Waiting> },
    #[serde(rename = "approval.requested")]
    ApprovalRequested(ApprovalRequest),
    /// An approval was answered, or its call was stopped.
    #[serde(rename = "approval.settled")]
    ApprovalSettled { session: SessionId, id: ApprovalId },
    #[serde(rename = "host.notice")]
    Notice(Notice),
    /// The list of plugins or of consents has changed.
    #[serde(rename = "host.plugins")]
    PluginsChanged {},
    #[serde(rename = "view.stale")]
    ViewStale(Stale),
    #[serde(rename = "view.show")]
    ViewShow(Show),
    #[serde(rename = "view.open")]
    ViewOpen(Open),
    /// A plugin has written an entry of its own into the session's log, which may have a card.
    #[serde(rename = "view.entry")]
    ViewEntry { session: SessionId, plugin: String },
    #[serde(rename = "view.compose")]
    ViewCompose(Compose),
    #[serde(rename = "view.notify")]
    ViewNotify(Notify),
    /// A plugin asks a terminal that shows this session to end, once no turn runs.
    #[serde(rename = "view.quit")]
    ViewQuit { session: SessionId },
}

impl Update {
    /// Whether it concerns only the clients that draw plugins' views.
    pub fn is_about_views(&self) -> bool {
        matches!(
            self,
            Self::ViewStale(_)
                | Self::ViewShow(_)
                | Self::ViewOpen(_)
                | Self::ViewEntry { .. }
                | Self::ViewCompose(_)
                | Self::ViewNotify(_)
                | Self::ViewQuit { .. }
        )
    }
}

/// A text for the user. With neither a session nor a workspace, it concerns all of them.
#[derive(Debug, Clone, Serialize, ToSchema)]
pub struct Notice {
    pub session: Option<SessionId>,
    pub workspace: Option<String>,
    /// The plugin that sent it, or none for the host.
    pub plugin: Option<String>,
    pub level: Level,
    pub text: String,
    /// The list of plugins or of consents, or the turn's mark, says the same, so a client that shows
    /// those can skip it.
    pub is_listed: bool,
}

impl Notice {
    /// A notice of the host's own that concerns no one session.
    pub fn new(level: Level, text: impl Into<String>) -> Self {
        let (session, workspace, plugin) = Default::default();
        Self { session, workspace, plugin, level, text: text.into(), is_listed: false }
    }

    pub fn in_session(self, session: &SessionId) -> Self {
        Self { session: Some(session.clone()), ..self }
    }

    pub fn listed(self) -> Self {
        Self { is_listed: true, ..self }
    }
}
