//! What happens in a session, as plugins hear of it.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Waiting;

#[derive(Debug, Clone, PartialEq)]
pub enum Happening {
    TurnStarted {
        run: String,
        text: String,
    },
    Text {
        run: String,
        text: String,
    },
    TurnEnded {
        run: String,
        outcome: Outcome,
        answer: String,
    },
    /// `run` is empty while no turn runs.
    Inbox {
        action: InboxAction,
        run: String,
        message: Waiting,
        depth: usize,
    },
    Closed {
        undelivered: Vec<Waiting>,
    },
    Timer {
        name: String,
    },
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
