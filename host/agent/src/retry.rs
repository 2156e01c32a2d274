//! Goes on after a turn that failed or was interrupted.

use sideroom_api::{Author, Error, Happening, InboxAction, Outcome, Receipt, Result, Role};

use crate::live::Claim;
use crate::log::{Batch, Durability, Entry, kind, new_id};
use crate::{LocalAgent, TurnSummary};

/// No API takes a history that ends with the model's own words.
const GO_ON: &str = "[Your last answer was broken off. Go on from where it ends.]";

impl LocalAgent {
    /// Starts a turn from the history as it stands. No call is made again unless the model asks.
    pub fn retry(&self, id: &str) -> Result<Receipt> {
        self.claimed(id, |claim| {
            if claim.turn.is_some() {
                return Err(Error::Conflict("a turn is running; wait for it to end".into()));
            }
            let last = self.log.last_own_turn(&claim.header)?;
            if !matches!(last, Some(TurnSummary { outcome: Outcome::Failed { .. }, .. })) {
                return Err(nothing_to_retry("the last turn did not fail"));
            }
            let started = self.log.last(id, kind::TURN_STARTED, 0)?.map_or(0, |start| start.seq);
            match self.log.has_withdrawal(id, started, None)? {
                true => self.resend_withdrawn(claim)?,
                false => self.continue_history(claim)?,
            }
            Ok(Receipt::Started { run: claim.run() })
        })
    }

    /// The failed turn left nothing in the history, and its message heads the held queue.
    fn resend_withdrawn(&self, claim: &mut Claim) -> Result<()> {
        let ledger = self.log.ledger(&claim.header)?;
        let returned = ledger.iter().rfind(|change| change.action == InboxAction::Returned);
        let (queue, returned) = (claim.inbox.queue(), returned.map(|change| &change.item.id));
        if queue.first().is_none_or(|next| Some(&next.id) != returned) {
            return Err(nothing_to_retry("the failed turn's message was taken back"));
        }
        self.change_inbox(claim, |inbox| (Ok(()), inbox.resume()))
    }

    fn continue_history(&self, claim: &mut Claim) -> Result<()> {
        let context =
            self.histories.of(&claim.header).lock().catch_up(&self.log, &claim.header.id)?;
        let mut batch = Batch::of(Author::Host, Entry::TurnStarted(new_id()));
        if context.spoken.last().is_some_and(|last| last.message.role == Role::Assistant) {
            batch.push(Author::Host, Entry::text(Role::Notice, GO_ON));
        }
        let mut inbox = claim.inbox.clone();
        inbox.start_without_message();
        self.commit(claim, inbox, Vec::new(), batch, Durability::Synced)?;

        // Plugins know a turn by its message, so they get the one that this turn works on.
        let request = context.spoken.iter().rfind(|it| it.message.role == Role::User);
        let text = request.map(|it| it.as_logged().text()).unwrap_or_default();
        self.tell_plugins(claim, Happening::TurnStarted { run: claim.run(), text });
        Ok(())
    }
}

fn nothing_to_retry(why: &str) -> Error {
    Error::Conflict(format!("there is nothing to retry, as {why}; send a message to go on"))
}
