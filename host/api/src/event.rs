//! What happens in a session, as plugins hear of it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::{RunId, Waiting};

#[derive(Debug, Clone, PartialEq)]
pub enum Happening {
    TurnStarted {
        run: RunId,
        text: String,
    },
    Text {
        run: RunId,
        text: String,
    },
    TurnEnded {
        run: RunId,
        outcome: Outcome,
        answer: String,
    },
    Inbox {
        action: InboxAction,
        /// The running turn, if there is one.
        run: Option<RunId>,
        message: Waiting,
        depth: usize,
    },
    Closed {
        undelivered: Vec<Waiting>,
    },
    Timer {
        name: String,
    },
    Other(News),
}

/// A happening that plugins get as its name and JSON. docs/loop.md describes each.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(untagged)]
pub enum News {
    ToolStarted { id: String, name: String, arguments: String },
    ToolEnded { id: String, name: String, failed: bool },
    ApprovalRequested { id: String, tool: String, title: String },
    ApprovalSettled { id: String, allowed: bool },
    ModelChanged { model: String, effort: Option<String> },
    TitleChanged { title: String },
    ProviderReplied { model: String, events: Vec<String> },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "outcome", rename_all = "kebab-case")]
pub enum Outcome {
    Completed,
    Stopped,
    Failed { error: String },
}

/// See `inbox-action` in wit/events.wit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InboxAction {
    Steered,
    Consumed,
    Queued,
    Demoted,
    Returned,
    Edited,
    Cancelled,
    Drained,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    Info,
    Warning,
    Error,
}

/// Why the last answer of a completed turn is not whole.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CutShort {
    OutputLimit,
    Refused,
}

impl CutShort {
    pub fn explanation(self) -> &'static str {
        match self {
            Self::OutputLimit => "The answer was cut off at the model's output limit.",
            Self::Refused => "The model's provider refused to go on with this answer.",
        }
    }
}
