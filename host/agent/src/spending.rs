//! Adds what each request to a model has used to the turns that it was made for.

use sideroom_api::Usage;

use crate::speaker::Speaker;
use crate::{LocalAgent, Spending};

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
        self.slots.with(session, |slot| {
            if let Some(turn) = slot.claim.as_mut().and_then(|claim| claim.turn.as_mut()) {
                change(&mut turn.spending);
            }
        });
    }
}
