//! Takes a session for this process, and mends what a crash has left in its log.

use sideroom_api::{Author, Error, Outcome, Result};

use crate::inbox::Inbox;
use crate::live::Claim;
use crate::log::{Batch, Durability, Entry, Logged, kind};
use crate::{LocalAgent, Spending, TurnSummary};

const OUTCOME_UNKNOWN: &str = "Outcome unknown: Sideroom was interrupted, and this call may or may \
    not have run. Check its effects before you try it again.";
const NOT_RUN: &str = "The turn was stopped before this call ran.";

impl LocalAgent {
    /// The claim lasts for `work`, and for any turn that it leaves running.
    pub(crate) fn claimed<T>(
        &self,
        id: &str,
        work: impl FnOnce(&mut Claim) -> Result<T>,
    ) -> Result<T> {
        self.slots.with(id, |slot| match &mut slot.claim {
            Some(claim) if claim.is_closed => {
                Err(Error::NotFound(format!("session {id} has been closed")))
            }
            Some(claim) => work(claim),
            unclaimed => work(unclaimed.insert(self.claim(id)?)),
        })
    }

    fn claim(&self, id: &str) -> Result<Claim> {
        let (call, header) = self.call_for(id, Author::Host)?;
        let _lock = self.slots.lock(&header)?;
        let (inbox, effects) = Inbox::restore(self.log.ledger(&header)?);
        let mut batch = Batch::default();
        let ended =
            self.log.last(id, kind::TURN_ENDED, header.cut)?.map_or(header.cut, |end| end.seq);
        if let Some(Logged { entry: Entry::TurnStarted(run), .. }) =
            self.log.last(id, kind::TURN_STARTED, ended)?
        {
            let outcome =
                Outcome::Failed { error: "Sideroom was interrupted during this turn".into() };
            batch = self.closing_entries(
                id,
                TurnSummary { run, outcome, cut_short: None, spending: Spending::default() },
            )?;
        }
        let mut claim = Claim {
            header,
            call,
            inbox: Inbox::default(),
            turn: None,
            next_waiter: None,
            is_closed: false,
            _lock,
        };
        // Nobody waits for that turn any more, so its end is not announced as news.
        self.log.append(id, batch, Durability::Unsynced)?;
        self.commit(&mut claim, inbox, effects, Batch::default(), Durability::Unsynced)?;
        Ok(claim)
    }

    /// Gives each call that has no result one, however the turn ended.
    pub(crate) fn closing_entries(&self, id: &str, turn: TurnSummary) -> Result<Batch> {
        let text = if turn.outcome == Outcome::Stopped { NOT_RUN } else { OUTCOME_UNKNOWN };
        let mut batch = Batch::default();
        for call_id in self.log.tip(id)?.1.into_iter().flat_map(|step| step.unanswered) {
            batch.push(Author::Host, Entry::result(call_id, text.into(), true));
        }
        batch.push(Author::Host, Entry::TurnEnded(turn));
        Ok(batch)
    }
}
