//! Wraps the inbox in I/O: claims a session, stores what the inbox decides, and starts and ends turns.

use std::sync::Arc;

use sideroom_api::{Author, Error, Header, Outcome, Part, Receipt, Result, WhenBusy, limit_advice};
use tokio_util::sync::CancellationToken;

use crate::inbox::{Accepted, Effect, Ending, Inbox, Item};
use crate::live::{Claim, LiveTurn, Slot};
use crate::log::{Batch, Durability, Entry, Logged, MessageEntry, kind, new_id};
use crate::{LocalAgent, Spending, TurnSummary};

const OUTCOME_UNKNOWN: &str = "Outcome unknown: Sideroom was interrupted, and this call may or may \
    not have run. Check its effects before you try it again.";
const NOT_RUN: &str = "The turn was stopped before this call ran.";

impl LocalAgent {
    /// Like [`sideroom_api::Agent::submit`], with images and mentioned files.
    pub fn submit_with(
        &self,
        id: &str,
        text: String,
        attachments: Vec<Part>,
        when_busy: WhenBusy,
        author: Author,
    ) -> Result<Receipt> {
        self.claimed(id, |claim| {
            let is_just_attachments = text.is_empty() && !attachments.is_empty();
            if let Some(refusal) =
                self.check_text(&claim.header, &text).err().filter(|_| !is_just_attachments)
            {
                self.change_inbox(claim, |inbox| (Ok(()), inbox.resume()))?;
                return Err(refusal);
            }
            let item = Item::new(text, attachments, author);
            let id = item.id.clone();
            let accepted = self.change_inbox(claim, |inbox| inbox.submit(item, when_busy))?;
            let run = claim.turn.as_ref().map(|turn| turn.run.clone()).unwrap_or_default();
            Ok(match accepted {
                Accepted::Started => Receipt::Started { run },
                Accepted::Steered => Receipt::Steered { id, run },
                Accepted::Queued { depth, demoted } => Receipt::Queued { id, depth, demoted },
            })
        })
    }

    pub(crate) fn check_text(&self, session: &Header, text: &str) -> Result<()> {
        if text.trim().is_empty() {
            return Err(Error::Invalid("the message is empty".into()));
        }
        self.check_size(session.settings.message_bytes, text.len())
    }

    pub(crate) fn check_size(&self, own_limit: Option<usize>, bytes: usize) -> Result<()> {
        let limit = self.limits.message_bytes;
        let advice = match own_limit {
            Some(own) if bytes > own => format!("the limit in this conversation is {own}"),
            _ if bytes > limit => limit_advice("message_bytes", limit),
            _ => return Ok(()),
        };
        Err(Error::TooLarge(format!("the message has {bytes} bytes, and {advice}")))
    }

    /// Returns a token that is cancelled once the turn has ended, if one is running.
    pub(crate) fn request_stop(&self, id: &str) -> Option<CancellationToken> {
        self.slots.with(id, |slot| {
            let Claim { inbox, turn: Some(turn), .. } = slot.claim.as_mut()? else { return None };
            inbox.stop();
            turn.stop.cancel();
            Some(turn.ended.clone())
        })
    }

    /// Takes the session for this process, and mends what a crash has left.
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
            batch = self
                .closing_entries(id, TurnSummary { run, outcome, spending: Spending::default() })?;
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
    fn closing_entries(&self, id: &str, turn: TurnSummary) -> Result<Batch> {
        let text = if turn.outcome == Outcome::Stopped { NOT_RUN } else { OUTCOME_UNKNOWN };
        let mut batch = Batch::default();
        for call_id in self.log.tip(id)?.1.into_iter().flat_map(|step| step.unanswered) {
            batch.push(Author::Host, Entry::result(call_id, text.into(), true));
        }
        batch.push(Author::Host, Entry::TurnEnded(turn));
        Ok(batch)
    }

    /// The inbox changes only once its effects are stored.
    fn commit(
        &self,
        claim: &mut Claim,
        inbox: Inbox,
        effects: Vec<Effect>,
        mut batch: Batch,
        durability: Durability,
    ) -> Result<()> {
        let id = claim.header.id.clone();
        let mut starts_turn = false;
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
                    starts_turn = true;
                    batch.push(Author::Host, Entry::TurnStarted(new_id()));
                    self.deliver_notices(&id, &mut batch)?;
                    batch.push(item.author.clone(), Entry::Message(item.message().into()));
                }
            }
        }
        self.record(claim, batch, durability)?;
        claim.inbox = inbox;
        if let Some(LiveTurn { stop, .. }) = claim.turn.as_ref().filter(|_| starts_turn) {
            tokio::spawn(self.shared().drive(id, stop.clone()));
        }
        Ok(())
    }

    async fn drive(self: Arc<Self>, id: String, stop: CancellationToken) {
        // In a task of its own, so that even a panic ends the turn and frees the session.
        let turn = tokio::spawn(self.clone().run_turn(id.clone(), stop));
        let outcome = turn.await.unwrap_or_else(|panic| Outcome::Failed {
            error: format!("a bug in Sideroom ended the turn: {panic}"),
        });
        self.toolbox.end_turn(&id);
        let ended = self.slots.with(&id, |slot| self.end_turn(slot.claim.as_mut()?, outcome));
        ended.inspect(CancellationToken::cancel);
    }

    fn end_turn(&self, claim: &mut Claim, outcome: Outcome) -> Option<CancellationToken> {
        let LiveTurn { run, ended, spending, .. } = claim.turn.as_ref()?;
        let turn = TurnSummary { run: run.clone(), outcome, spending: spending.clone() };
        let ended = ended.clone();
        if claim.is_closed {
            claim.turn = None;
            return Some(ended);
        }
        let mut inbox = claim.inbox.clone();
        let effects = inbox.end_turn(match turn.outcome {
            Outcome::Completed => Ending::Completed,
            Outcome::Stopped => Ending::Stopped,
            Outcome::Failed { .. } => Ending::Failed,
        });
        let stored = (self.closing_entries(&claim.header.id, turn.clone()))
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
