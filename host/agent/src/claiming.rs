//! Takes a session for this process, and mends what a crash has left in its log.

use sideroom_api::{Author, Error, Header, Outcome, Result, Role};

use crate::inbox::Inbox;
use crate::live::{Claim, Slot};
use crate::log::{Batch, Durability, Entry, Unfinished};
use crate::{LocalAgent, Spending, TurnSummary};

const INTERRUPTED: &str = "Sideroom was interrupted during this turn";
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

    /// Ends a turn whose process has died, so that whoever reads the session sees how it ended.
    pub(crate) fn mend_for_reader(&self, session: &Header, slot: &mut Slot) -> Result<()> {
        if slot.claim.is_none() && self.log.open_turn(session)?.is_some() {
            // It fails while another process runs the turn, and a full disk must not fail a read.
            slot.claim = self.claim(&session.id).ok();
        }
        Ok(())
    }

    fn claim(&self, id: &str) -> Result<Claim> {
        let (call, header) = self.call_for(id, Author::Host)?;
        let _lock = self.slots.lock(&header)?;
        let (inbox, effects) = Inbox::restore(self.log.ledger(&header)?);
        let mut batch = Batch::default();
        if let Some(run) = self.log.open_turn(&header)? {
            let turn = TurnSummary {
                run,
                outcome: Outcome::Failed { error: INTERRUPTED.into() },
                interrupted: true,
                cut_short: None,
                spending: Spending::default(),
            };
            batch = self.closing_entries(id, turn, &self.log.saved_streamed(id)?)?;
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

    /// Gives each call that has no result one, however the turn ended, and keeps what the user has
    /// seen of an answer or of a call's output.
    pub(crate) fn closing_entries(
        &self,
        id: &str,
        turn: TurnSummary,
        unfinished: &Unfinished,
    ) -> Result<Batch> {
        let why = if turn.outcome == Outcome::Stopped { NOT_RUN } else { OUTCOME_UNKNOWN };
        let mut batch = Batch::default();
        for call_id in self.log.tip(id)?.1.into_iter().flat_map(|step| step.unanswered) {
            let text = match unfinished.output_of(&call_id) {
                Some(output) => format!("{why}\nThe last that it printed:\n{output}"),
                None => why.into(),
            };
            batch.push(Author::Host, Entry::result(call_id, text, true));
        }
        if let Some(answer) = unfinished.answer() {
            batch.push(Author::Model, Entry::text(Role::Assistant, answer));
        }
        batch.push(Author::Host, Entry::TurnEnded(turn));
        Ok(batch)
    }
}
