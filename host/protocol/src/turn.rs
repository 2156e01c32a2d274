//! How a turn ended, and what it used.

use std::fmt;

use serde::Serialize;
use utoipa::ToSchema;

use crate::{CutShort, Outcome, RunId, Usage};

#[derive(Debug, Clone, PartialEq, Serialize, ToSchema)]
pub struct TurnSummary {
    pub run: RunId,
    #[serde(flatten)]
    pub outcome: Outcome,
    /// The turn failed because its process died.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub interrupted: bool,
    /// Why the last answer of a completed turn is not whole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_short: Option<CutShort>,
    #[serde(flatten)]
    pub spending: Spending,
}

/// What a turn's requests have used, with those that its compactions, subagents and plugins made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ToSchema)]
pub struct Spending {
    pub usage: Usage,
    /// In US dollars, if the model's prices are known.
    pub cost: Option<f64>,
    /// How full the context was after the last request.
    pub context_tokens: u64,
    pub context_window: Option<u64>,
}

impl TurnSummary {
    /// What to tell a reader of a turn that is not whole.
    pub fn mark(&self) -> Option<String> {
        match &self.outcome {
            Outcome::Completed => self.cut_short.map(|cut| cut.explanation().into()),
            Outcome::Stopped => Some("Stopped.".into()),
            Outcome::Failed { error } if self.interrupted => Some(format!("{error}.")),
            Outcome::Failed { error } => Some(format!("Failed: {error}")),
        }
    }
}

impl fmt::Display for Spending {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Usage { input, cached_input, output, .. } = self.usage;
        write!(out, "{input} tokens in ({cached_input} cached), {output} out")?;
        if let Some(window) = self.context_window.filter(|window| *window > 0) {
            let left = window.saturating_sub(self.context_tokens) * 100 / window;
            write!(out, ", {left}% of the context left")?;
        }
        self.cost.map_or(Ok(()), |cost| write!(out, ", ${cost:.4}"))
    }
}
