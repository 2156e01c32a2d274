//! Steers and the queue, as a pure state machine. An accepted message is delivered exactly once or
//! handed back. Each method changes the state and returns what must be stored for that to hold.

use std::collections::VecDeque;
use std::sync::Arc;

use sideroom_api::{
    Error, File, Header, Image, InboxAction, Message, Outcome, Part, Result, Role, TakenBack,
    Waiting, WaitingId, WhenBusy, mentions,
};
use sideroom_store::{InboxChange, InboxMessage, Reader};

use crate::session::Lease;

/// How many messages may wait. Steers count too, since each may end up in the queue.
pub const CAPACITY: usize = 20;

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Record(InboxChange),
    /// Begin a turn with this message.
    Start(InboxMessage),
    /// Put this steer into the next request.
    Deliver(InboxMessage),
    /// Take the message that began the turn out of the conversation.
    Withdraw,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Accepted {
    Started,
    Steered,
    Queued { depth: usize, demoted: bool },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Completed,
    Stopped,
    Failed,
}

/// A session's steers and queue. With no turn, the queue is held.
#[derive(Debug, Clone, Default)]
pub struct InboxState {
    steers: VecDeque<InboxMessage>,
    queue: VecDeque<InboxMessage>,
    turn: Option<Turn>,
}

#[derive(Debug, Clone, Default)]
struct Turn {
    /// The queue entry that began it, until the turn has made any progress.
    returnable: Option<InboxMessage>,
    stop: Option<AfterStop>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum AfterStop {
    Hold,
    /// A submit came while the turn was winding down.
    Resume,
}

impl From<&Outcome> for Ending {
    fn from(outcome: &Outcome) -> Self {
        match outcome {
            Outcome::Completed => Self::Completed,
            Outcome::Stopped => Self::Stopped,
            Outcome::Failed { .. } => Self::Failed,
        }
    }
}

pub fn as_message(waiting: &InboxMessage) -> Message {
    let mut message = Message::from_text(Role::User, &*waiting.text);
    message.parts.extend_from_slice(&waiting.attachments);
    message
}

pub fn as_waiting(message: &InboxMessage) -> Waiting {
    Waiting { id: message.id.clone(), text: message.text.to_string() }
}

fn pasted_images(message: &InboxMessage) -> Vec<Image> {
    let image = |part: &Part| match part {
        Part::Image(image) => Some(image.clone()),
        _ => None,
    };
    message.attachments.iter().map_while(image).collect()
}

/// Gives a message a new text. A file whose mention is gone is not sent.
fn rewritten(message: InboxMessage, text: Arc<str>) -> InboxMessage {
    let mut is_kept = true;
    let kept = message.attachments.iter().filter(|part| {
        if let Part::File(File { path, .. }) = part {
            is_kept = !mentions(&text, |it| it == path).is_empty();
        }
        is_kept
    });
    InboxMessage { attachments: kept.cloned().collect(), text, ..message }
}

impl InboxState {
    /// Replays the stored changes of a session whose turn, if it had one, died with its process.
    pub fn restore(changes: impl IntoIterator<Item = InboxChange>) -> (Self, Vec<Effect>) {
        let mut inbox = Self::default();
        for InboxChange { action, message, .. } in changes {
            inbox.apply(action, message);
        }
        let effects = inbox.demote_steers();
        (inbox, effects)
    }

    /// The inbox as it stands, whichever process runs the session.
    pub fn current(store: &Reader, session: &Header, lease: Option<&Lease>) -> Result<Self> {
        match lease {
            Some(lease) => Ok(lease.inbox.clone()),
            None => Ok(Self::restore(store.inbox_changes(session)?).0),
        }
    }

    /// The ids of what waits, in order.
    pub fn queue_and_steers(&self) -> (Vec<WaitingId>, Vec<WaitingId>) {
        let ids = |all: &VecDeque<InboxMessage>| all.iter().map(|it| it.id.clone()).collect();
        (ids(&self.queue), ids(&self.steers))
    }

    pub fn has_steers(&self) -> bool {
        !self.steers.is_empty()
    }

    pub fn queue(&self) -> Vec<Waiting> {
        self.queue.iter().map(as_waiting).collect()
    }

    pub fn steers(&self) -> Vec<Waiting> {
        self.steers.iter().map(as_waiting).collect()
    }

    /// What closing hands back.
    pub fn undelivered(&self) -> Vec<Waiting> {
        self.steers.iter().chain(&self.queue).map(as_waiting).collect()
    }

    /// Even a refused submit resumes a held queue, so store the effects in either case.
    pub fn submit(
        &mut self,
        message: InboxMessage,
        when_busy: WhenBusy,
    ) -> (Result<Accepted>, Vec<Effect>) {
        if self.steers.len() + self.queue.len() >= CAPACITY {
            let full = format!(
                "{CAPACITY} messages are waiting already; cancel one, or wait for a turn to end"
            );
            return (Err(Error::TooMany(full)), self.resume());
        }
        let is_steer = when_busy == WhenBusy::Steer;
        match &self.turn {
            None if self.queue.is_empty() => {
                self.turn = Some(Turn::default());
                (Ok(Accepted::Started), vec![Effect::Start(message)])
            }
            Some(Turn { stop: None, .. }) if is_steer => {
                (Ok(Accepted::Steered), vec![self.apply(InboxAction::Steered, message)])
            }
            _ => {
                let mut effects = vec![self.apply(InboxAction::Queued, message)];
                effects.extend(self.resume());
                (Ok(Accepted::Queued { depth: self.queue.len(), demoted: is_steer }), effects)
            }
        }
    }

    pub fn resume(&mut self) -> Vec<Effect> {
        match (&mut self.turn, self.queue.front().cloned()) {
            (Some(turn), _) => {
                turn.stop = turn.stop.map(|_| AfterStop::Resume);
                Vec::new()
            }
            (None, None) => Vec::new(),
            (None, Some(next)) => {
                self.turn = Some(Turn { returnable: Some(next.clone()), stop: None });
                vec![self.apply(InboxAction::Drained, next.clone()), Effect::Start(next)]
            }
        }
    }

    /// A turn begins from the history alone. What is queued waits for it to complete.
    pub fn start_without_message(&mut self) {
        self.turn = Some(Turn::default());
    }

    /// A request to the model is about to be made.
    pub fn step(&mut self) -> Vec<Effect> {
        if self.steers.is_empty() || !matches!(self.turn, Some(Turn { stop: None, .. })) {
            return Vec::new();
        }
        self.progressed();
        let steers = self.steers.clone();
        let consume = |steer: InboxMessage| {
            [self.apply(InboxAction::Consumed, steer.clone()), Effect::Deliver(steer)]
        };
        steers.into_iter().flat_map(consume).collect()
    }

    /// The turn has stored something that rests on its first message.
    pub fn progressed(&mut self) {
        if let Some(turn) = &mut self.turn {
            turn.returnable = None;
        }
    }

    pub fn stop(&mut self) {
        if let Some(turn) = &mut self.turn {
            turn.stop = Some(AfterStop::Hold);
        }
    }

    pub fn end_turn(&mut self, ending: Ending) -> Vec<Effect> {
        let Some(Turn { returnable, stop }) = self.turn.take() else { return Vec::new() };
        let mut effects = self.demote_steers();
        if let (Ending::Failed, Some(message)) = (ending, returnable) {
            effects.extend([Effect::Withdraw, self.apply(InboxAction::Returned, message)]);
        }
        if stop.map_or(ending == Ending::Completed, |after| after == AfterStop::Resume) {
            effects.extend(self.resume());
        }
        effects
    }

    /// Returns the queue's depth.
    pub fn edit(&mut self, id: &WaitingId, text: Arc<str>) -> (Result<usize>, Vec<Effect>) {
        match self.queued(id) {
            Ok(message) => (
                Ok(self.queue.len()),
                vec![self.apply(InboxAction::Edited, rewritten(message, text))],
            ),
            Err(gone) => (Err(gone), Vec::new()),
        }
    }

    pub fn cancel(&mut self, id: &WaitingId) -> (Result<TakenBack>, Vec<Effect>) {
        match self.queued(id) {
            Ok(message) => {
                let (text, images) = (message.text.to_string(), pasted_images(&message));
                let taken = TakenBack { text, images, depth: self.queue.len() - 1 };
                (Ok(taken), vec![self.apply(InboxAction::Cancelled, message)])
            }
            Err(gone) => (Err(gone), Vec::new()),
        }
    }

    fn queued(&self, id: &WaitingId) -> Result<InboxMessage> {
        let gone = || {
            Error::NotFound(format!("the queue has no entry {id}; it may have been sent already"))
        };
        self.queue.iter().find(|message| message.id == *id).cloned().ok_or_else(gone)
    }

    /// Last first, since each goes to the head.
    fn demote_steers(&mut self) -> Vec<Effect> {
        let steers = self.steers.clone();
        steers.into_iter().rev().map(|steer| self.apply(InboxAction::Demoted, steer)).collect()
    }

    /// Makes one change, and returns its record. Making a demotion twice does no harm.
    pub fn apply(&mut self, action: InboxAction, message: InboxMessage) -> Effect {
        let is_other = |other: &InboxMessage| other.id != message.id;
        self.steers.retain(is_other);
        match action {
            InboxAction::Steered => self.steers.push_back(message.clone()),
            InboxAction::Consumed => {}
            InboxAction::Queued => self.queue.push_back(message.clone()),
            InboxAction::Demoted | InboxAction::Returned => {
                self.queue.retain(is_other);
                self.queue.push_front(message.clone());
            }
            InboxAction::Cancelled | InboxAction::Drained => self.queue.retain(is_other),
            InboxAction::Edited => {
                self.queue
                    .iter_mut()
                    .filter(|it| it.id == message.id)
                    .for_each(|it| *it = message.clone());
            }
        }
        Effect::Record(InboxChange { action, message, depth: self.queue.len() })
    }
}
