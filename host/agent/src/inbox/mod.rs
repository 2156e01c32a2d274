//! Steers and the queue, as a pure state machine. An accepted message is delivered exactly once or
//! handed back. Each method changes the state and returns what must be stored for that to hold.

use std::collections::VecDeque;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use sideroom_api::{
    Author, Error, File, Image, InboxAction, Message, Part, Result, Role, TakenBack, Waiting,
    WhenBusy, mentions,
};

#[cfg(test)]
mod tests;

/// Pending steers count too, since each may become an entry.
pub const CAPACITY: usize = 20;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub id: String,
    pub text: Arc<str>,
    /// Pasted images, then each mentioned file, which is followed by its image if it is one.
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    pub attachments: Arc<[Part]>,
    pub author: Author,
}

/// The log of these is the ledger: a steer is pending until it is consumed or demoted.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    pub action: InboxAction,
    pub item: Item,
    /// Of the queue, afterwards.
    pub depth: usize,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Record(Change),
    /// Begin a turn with this message.
    Start(Item),
    /// Put this steer into the next request.
    Deliver(Item),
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

/// With no turn, the queue is held.
#[derive(Debug, Clone, Default)]
pub struct Inbox {
    steers: VecDeque<Item>,
    queue: VecDeque<Item>,
    turn: Option<Turn>,
}

#[derive(Debug, Clone, Default)]
struct Turn {
    /// The queue entry that began it, until the turn has made any progress.
    returnable: Option<Item>,
    stop: Option<AfterStop>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum AfterStop {
    Hold,
    /// A submit came while the turn was winding down.
    Resume,
}

impl Item {
    pub fn new(text: String, attachments: Vec<Part>, author: Author) -> Self {
        Self {
            id: crate::log::new_id(),
            text: text.into(),
            attachments: attachments.into(),
            author,
        }
    }

    pub fn message(&self) -> Message {
        let mut message = Message::from_text(Role::User, &*self.text);
        message.parts.extend_from_slice(&self.attachments);
        message
    }

    fn pasted_images(&self) -> Vec<Image> {
        let image = |part: &Part| match part {
            Part::Image(image) => Some(image.clone()),
            _ => None,
        };
        self.attachments.iter().map_while(image).collect()
    }

    /// A file whose mention is gone is not sent.
    fn rewritten(self, text: Arc<str>) -> Self {
        let mut is_kept = true;
        let kept = self.attachments.iter().filter(|part| {
            if let Part::File(File { path, .. }) = part {
                is_kept = !mentions(&text, |it| it == path).is_empty();
            }
            is_kept
        });
        Self { attachments: kept.cloned().collect(), text, ..self }
    }
}

impl Change {
    /// Nothing waits after it and the rest of its batch, so a replay can start there. A queue drains
    /// only once no steer is pending, and a step consumes all steers at once.
    pub fn empties_inbox(&self) -> bool {
        self.depth == 0 && matches!(self.action, InboxAction::Drained | InboxAction::Consumed)
    }
}

impl From<&Item> for Waiting {
    fn from(item: &Item) -> Self {
        Self { id: item.id.clone(), text: item.text.to_string() }
    }
}

impl Inbox {
    /// Replays a ledger whose turn, if any, died with its process.
    pub fn restore(ledger: impl IntoIterator<Item = Change>) -> (Self, Vec<Effect>) {
        let mut inbox = Self::default();
        for Change { action, item, .. } in ledger {
            inbox.apply(action, item);
        }
        let effects = inbox.demote_steers();
        (inbox, effects)
    }

    pub fn queue(&self) -> Vec<Waiting> {
        self.queue.iter().map(Waiting::from).collect()
    }

    pub fn steers(&self) -> Vec<Waiting> {
        self.steers.iter().map(Waiting::from).collect()
    }

    /// What closing hands back.
    pub fn undelivered(&self) -> Vec<Waiting> {
        self.steers.iter().chain(&self.queue).map(Waiting::from).collect()
    }

    /// Even a refused submit resumes a held queue, so store the effects in either case.
    pub fn submit(&mut self, item: Item, when_busy: WhenBusy) -> (Result<Accepted>, Vec<Effect>) {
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
                (Ok(Accepted::Started), vec![Effect::Start(item)])
            }
            Some(Turn { stop: None, .. }) if is_steer => {
                (Ok(Accepted::Steered), vec![self.apply(InboxAction::Steered, item)])
            }
            _ => {
                let mut effects = vec![self.apply(InboxAction::Queued, item)];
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
        let consume = |steer: Item| {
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
        if let (Ending::Failed, Some(item)) = (ending, returnable) {
            effects.extend([Effect::Withdraw, self.apply(InboxAction::Returned, item)]);
        }
        if stop.map_or(ending == Ending::Completed, |after| after == AfterStop::Resume) {
            effects.extend(self.resume());
        }
        effects
    }

    /// Returns the queue's depth.
    pub fn edit(&mut self, id: &str, text: Arc<str>) -> (Result<usize>, Vec<Effect>) {
        match self.queued(id) {
            Ok(item) => {
                (Ok(self.queue.len()), vec![self.apply(InboxAction::Edited, item.rewritten(text))])
            }
            Err(gone) => (Err(gone), Vec::new()),
        }
    }

    pub fn cancel(&mut self, id: &str) -> (Result<TakenBack>, Vec<Effect>) {
        match self.queued(id) {
            Ok(item) => {
                let (text, images) = (item.text.to_string(), item.pasted_images());
                let taken = TakenBack { text, images, depth: self.queue.len() - 1 };
                (Ok(taken), vec![self.apply(InboxAction::Cancelled, item)])
            }
            Err(gone) => (Err(gone), Vec::new()),
        }
    }

    fn queued(&self, id: &str) -> Result<Item> {
        let gone = || {
            Error::NotFound(format!("the queue has no entry {id}; it may have been sent already"))
        };
        self.queue.iter().find(|item| item.id == id).cloned().ok_or_else(gone)
    }

    /// Last first, since each goes to the head.
    fn demote_steers(&mut self) -> Vec<Effect> {
        let steers = self.steers.clone();
        steers.into_iter().rev().map(|steer| self.apply(InboxAction::Demoted, steer)).collect()
    }

    fn apply(&mut self, action: InboxAction, item: Item) -> Effect {
        let is_other = |other: &Item| other.id != item.id;
        self.steers.retain(is_other);
        match action {
            InboxAction::Steered => self.steers.push_back(item.clone()),
            InboxAction::Consumed => {}
            InboxAction::Queued => self.queue.push_back(item.clone()),
            InboxAction::Demoted | InboxAction::Returned => self.queue.push_front(item.clone()),
            InboxAction::Cancelled | InboxAction::Drained => self.queue.retain(is_other),
            InboxAction::Edited => {
                self.queue
                    .iter_mut()
                    .filter(|it| it.id == item.id)
                    .for_each(|it| *it = item.clone());
            }
        }
        Effect::Record(Change { action, item, depth: self.queue.len() })
    }
}
