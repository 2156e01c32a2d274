//! Wraps the inbox in I/O: stores what it decides, and starts and ends turns.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use sideroom_api::{Author, Outcome, Result};
use tokio_util::sync::CancellationToken;

use crate::inbox::{Effect, Ending, Inbox};
use crate::live::{Claim, LiveTurn, Slot};
use crate::log::{Batch, Durability, Entry, MessageEntry, is_ephemeral, new_id};
use crate::{CutShort, LocalAgent, TurnSummary};

/// How often a turn saves what it has streamed, and so how much of that a crash can lose.
const SAVE_INTERVAL: Duration = Duration::from_secs(1);

impl LocalAgent {
    /// Returns a token that is cancelled once the turn has ended, if one is running.
    pub(crate) fn request_stop(&self, id: &str) -> Option<CancellationToken> {
        self.slots.with(id, |slot| {
            let Claim { inbox, turn: Some(turn), .. } = slot.claim.as_mut()? else { return None };
            inbox.stop();
            turn.stop.cancel();
            Some(turn.ended.clone())
        })
    }

    /// The inbox as it stands, whichever process drives the session.
    pub(crate) fn inbox_of(&self, id: &str, slot: &Slot) -> Result<Inbox> {
        match &slot.claim {
            Some(claim) if !claim.is_closed => Ok(claim.inbox.clone()),
            _ => Ok(Inbox::restore(self.log.ledger(&self.log.header(id)?)?).0),
        }
    }

    pub(crate) fn change_inbox<T>(
        &self,
        claim: &mut Claim,
        change: impl FnOnce(&mut Inbox) -> (Result<T>, Vec<Effect>),
    ) -> Result<T> {
        let mut inbox = claim.inbox.clone();
        let (answer, effects) = change(&mut inbox);
        self.commit(claim, inbox, effects, Batch::default(), Durability::Synced)?;
        answer
    }

    /// Puts the pending notices and steers into the conversation, just before a request.
    pub(crate) fn begin_step(&self, id: &str) -> Result<()> {
        self.claimed(id, |claim| {
            let (mut inbox, mut batch) = (claim.inbox.clone(), Batch::default());
            self.deliver_notices(id, &mut batch)?;
            let effects = inbox.step();
            self.commit(claim, inbox, effects, batch, Durability::Unsynced)
        })
    }

    /// Appends to the log of a session that this process drives.
    pub(crate) fn record(
        &self,
        claim: &mut Claim,
        batch: Batch,
        durability: Durability,
    ) -> Result<()> {
        let logged = self.log.append(&claim.header.id, batch, durability)?;
        self.announce(claim, logged);
        Ok(())
    }

    /// The inbox changes only once its effects are stored.
    pub(crate) fn commit(
        &self,
        claim: &mut Claim,
        inbox: Inbox,
        effects: Vec<Effect>,
        mut batch: Batch,
        durability: Durability,
    ) -> Result<()> {
        let (id, earlier_run) = (claim.header.id.clone(), claim.run());
        for effect in effects {
            match effect {
                Effect::Record(change) => batch.push(Author::Host, Entry::Inbox(change)),
                Effect::Withdraw => {
                    let first = claim.turn.as_ref().map_or(0, |turn| turn.first_message);
                    // Before the turn's end, so that a fork cut there does not keep the message.
                    batch.push_first(Author::Host, Entry::Withdrawn(first));
                }
                Effect::Deliver(item) => {
                    let entry = MessageEntry { steer: true, ..item.message().into() };
                    batch.push(item.author, Entry::Message(entry));
                }
                Effect::Start(item) => {
                    batch.push(Author::Host, Entry::TurnStarted(new_id()));
                    self.deliver_notices(&id, &mut batch)?;
                    batch.push(item.author.clone(), Entry::Message(item.message().into()));
                }
            }
        }
        self.record(claim, batch, durability)?;
        claim.inbox = inbox;
        if let Some(LiveTurn { stop, .. }) = claim.turn.as_ref().filter(|it| it.run != earlier_run)
        {
            tokio::spawn(self.shared().drive(id, stop.clone()));
        }
        Ok(())
    }

    async fn drive(self: Arc<Self>, id: String, stop: CancellationToken) {
        // In a task of its own, so that even a panic ends the turn and frees the session.
        let turn = tokio::spawn(self.clone().run_turn(id.clone(), stop));
        let joined = tokio::select! {
            joined = turn => joined,
            never = self.keep_saving_streamed(&id), if !is_ephemeral(&id) => match never {},
        };
        let (outcome, cut_short) = joined.unwrap_or_else(|panic| {
            (Outcome::Failed { error: format!("a bug in Sideroom ended the turn: {panic}") }, None)
        });
        self.toolbox.end_turn(&id);
        self.turn_logs.end_turn(&id).await;
        let ended =
            self.slots.with(&id, |slot| self.end_turn(slot.claim.as_mut()?, outcome, cut_short));
        ended.inspect(CancellationToken::cancel);
    }

    async fn keep_saving_streamed(&self, id: &str) -> Infallible {
        loop {
            tokio::time::sleep(SAVE_INTERVAL).await;
            self.slots.with(id, |slot| {
                let claim = slot.claim.as_mut().filter(|claim| !claim.is_closed)?;
                let streaming = &mut claim.turn.as_mut()?.streaming;
                // A failed save is tried again. If the cause lasts, the turn's next entry reports it.
                self.log.save_streamed(id, streaming.unsaved()?).ok()?;
                streaming.mark_saved();
                Some(())
            });
        }
    }

    fn end_turn(
        &self,
        claim: &mut Claim,
        outcome: Outcome,
        cut_short: Option<CutShort>,
    ) -> Option<CancellationToken> {
        let LiveTurn { run, ended, spending, streaming, .. } = claim.turn.as_ref()?;
        let (run, spending) = (run.clone(), spending.clone());
        let turn = TurnSummary { run, outcome, interrupted: false, cut_short, spending };
        let (ended, unfinished) = (ended.clone(), streaming.unfinished());
        if claim.is_closed {
            claim.turn = None;
            return Some(ended);
        }
        let mut inbox = claim.inbox.clone();
        if unfinished.answer().is_some() {
            inbox.progressed();
        }
        let effects = inbox.end_turn(match turn.outcome {
            Outcome::Completed => Ending::Completed,
            Outcome::Stopped => Ending::Stopped,
            Outcome::Failed { .. } => Ending::Failed,
        });
        let stored = (self.closing_entries(&claim.header.id, turn.clone(), &unfinished))
            .and_then(|batch| self.commit(claim, inbox, effects, batch, Durability::Synced));
        if let Err(error) = stored {
            // The next claim mends the log, as after a crash.
            let outcome = Outcome::Failed { error: error.to_string() };
            let unstored =
                Batch::of(Author::Host, Entry::TurnEnded(TurnSummary { outcome, ..turn }));
            self.announce(claim, unstored.numbered_after(0));
        }
        Some(ended)
    }
}
