//! Adds what each request to a model has used to the turns that it was made for.

use serde::{Deserialize, Serialize};
use sideroom_api::Usage;
use utoipa::ToSchema;

use crate::LocalAgent;
use crate::speaker::Speaker;

/// Of a turn's requests, with those that its compactions, subagents and plugins made.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Spending {
    pub usage: Usage,
    /// In US dollars, if the model's prices are known.
    pub cost: Option<f64>,
    /// How full the context was after the last request.
    pub context_tokens: u64,
    pub context_window: Option<u64>,
}

impl std::fmt::Display for Spending {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Usage { input, cached_input, output, .. } = self.usage;
        write!(out, "{input} tokens in ({cached_input} cached), {output} out")?;
        if let Some(window) = self.context_window.filter(|window| *window > 0) {
            write!(
                out,
                ", {}% of the context left",
                window.saturating_sub(self.context_tokens) * 100 / window
            )?;
        }
        self.cost.map_or(Ok(()), |cost| write!(out, ", ${cost:.4}"))
    }
}

impl LocalAgent {
    /// A request of the turn itself, which also tells how full its context is.
    pub(crate) fn count_step(&self, session: &str, speaker: &Speaker, usage: Usage) {
        self.count_request(session, speaker, usage);
        self.change_spending(session, |spending| {
            spending.context_tokens = usage.input + usage.output;
            spending.context_window = speaker.context_window();
        });
    }

    /// For the session's running turn, and each turn that waits for that.
    pub(crate) fn count_request(&self, session: &str, speaker: &Speaker, usage: Usage) {
        for session in self.with_waiters(session) {
            self.change_spending(&session, |spending| {
                spending.usage += usage;
                let costs = spending.cost.into_iter().chain(speaker.cost(usage));
                spending.cost = costs.reduce(|so_far, more| so_far + more);
            });
        }
    }

    fn change_spending(&self, session: &str, change: impl FnOnce(&mut Spending)) {
        self.slots.with(session, |slot| slot.turn_mut().map(|turn| change(&mut turn.spending)));
    }
}
