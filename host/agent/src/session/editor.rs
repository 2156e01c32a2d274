//! The one way to change a session.
//!
//! An edit runs on the store's thread, so edits never overlap, and one that has begun is finished even
//! if nobody waits for it any more. It stores first. Only then does it change what is in memory and
//! announce that, under the session's lock, so a snapshot and the updates never overlap or leave a gap.

use std::sync::{Arc, OnceLock};

use sideroom_api::{Author, Error, Header, Plugins, Result, RunId, SessionId};
use sideroom_store::{Batch, Durability, Entry, InboxMessage, MessageEntry, Store, Writer};
use tokio_util::sync::CancellationToken;

use super::live::Lease;
use super::{Announcer, LiveSessions, SessionLocks, ending};
use crate::calls::Calls;
use crate::history::Histories;
use crate::inbox::{Effect, InboxState, as_message};
use crate::notices;

type StartTurn = Box<dyn Fn(SessionId, CancellationToken) + Send + Sync>;

pub struct SessionEditor {
    pub store: Arc<Store>,
    pub live: Arc<LiveSessions>,
    pub locks: SessionLocks,
    pub calls: Arc<Calls>,
    pub announcer: Arc<Announcer>,
    pub histories: Arc<Histories>,
    pub plugins: Arc<dyn Plugins>,
    /// Set once the turn runner exists, which needs this editor in turn.
    pub start_turn: OnceLock<StartTurn>,
}

/// A session whose lease this process holds, during one edit.
pub struct SessionEdit<'a> {
    pub writer: &'a Writer,
    /// The session as it was when the lease was taken.
    pub header: Arc<Header>,
    editor: &'a SessionEditor,
}

/// A new state of the inbox, with all that must be stored for it to hold.
pub struct Transition {
    inbox: InboxState,
    pub batch: Batch,
    /// The turn that it starts.
    pub started: Option<RunId>,
}

impl SessionEditor {
    /// Fails if there is no such session, or if another process is changing it.
    pub async fn edit<T: Send + 'static>(
        self: &Arc<Self>,
        id: &SessionId,
        change: impl FnOnce(&SessionEdit) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.edit_even_if_closed(id, |edit| edit.check_open().and_then(|()| change(edit))).await
    }

    pub async fn edit_even_if_closed<T: Send + 'static>(
        self: &Arc<Self>,
        id: &SessionId,
        change: impl FnOnce(&SessionEdit) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (editor, id) = (self.clone(), id.clone());
        self.store.write(move |writer| change(&editor.open(writer, &id)?)).await
    }

    /// Appends entries that need not survive a power cut.
    pub async fn append(self: &Arc<Self>, id: &SessionId, batch: Batch) -> Result<()> {
        self.edit(id, |edit| edit.append(batch, Durability::Unsynced)).await
    }

    /// Ends a turn whose process has died, so that whoever reads the session sees how it ended.
    pub fn mend_for_reader(self: &Arc<Self>, session: &Header) -> Result<()> {
        let id = session.id.clone();
        let is_abandoned = self.live.with(&id, |lease| {
            let is_open = lease.is_none() && self.store.open_turn(session)?.is_some();
            Ok::<_, Error>(is_open && self.locks.lock(&id).is_ok())
        });
        if is_abandoned? {
            let editor = self.clone();
            // A full disk must not fail a read.
            self.store.write_unless_locked(move |writer| drop(editor.open(writer, &id)));
        }
        Ok(())
    }

    /// Begins an edit, for code that runs on the store's thread already.
    pub fn open<'a>(&'a self, writer: &'a Writer, id: &SessionId) -> Result<SessionEdit<'a>> {
        let (header, left_over) = self.live.with(id, |held| {
            if let Some(lease) = held {
                lease.is_being_edited = true;
                return Ok::<_, Error>((lease.header.clone(), None));
            }
            let (lease, effects) = self.take_lease(id)?;
            Ok((held.insert(lease).header.clone(), Some(effects)))
        })?;
        let edit = SessionEdit { writer, header, editor: self };
        left_over.map_or(Ok(()), |effects| edit.mend(effects))?;
        Ok(edit)
    }

    /// Also returns what must be stored for the steers of a turn that died.
    fn take_lease(&self, id: &SessionId) -> Result<(Lease, Vec<Effect>)> {
        let (call, header) = self.calls.for_session(id, Author::Host)?;
        let _lock = self.locks.lock(id)?;
        let (inbox, effects) = InboxState::restore(self.store.inbox_changes(&header)?);
        let lease = Lease {
            header,
            call,
            inbox,
            last_seq: self.store.last_seq(id)?,
            turn: None,
            next_waiter: None,
            is_closed: false,
            is_being_edited: true,
            has_pending_stop: false,
            _lock,
        };
        Ok((lease, effects))
    }
}

impl SessionEdit<'_> {
    pub fn with_lease<T>(&self, work: impl FnOnce(&mut Lease) -> T) -> T {
        let with_held =
            |held: &mut Option<Lease>| work(held.as_mut().expect("an edit keeps its lease"));
        self.editor.live.with(&self.header.id, with_held)
    }

    /// Fails if the session has been deleted, and only its last turn is still winding down.
    pub fn check_open(&self) -> Result<()> {
        match self.with_lease(|lease| lease.is_closed) {
            true => Err(Error::NotFound(format!("session {} has been closed", self.header.id))),
            false => Ok(()),
        }
    }

    pub fn inbox(&self) -> InboxState {
        self.with_lease(|lease| lease.inbox.clone())
    }

    /// The running turn.
    pub fn run(&self) -> Option<RunId> {
        self.with_lease(|lease| lease.run())
    }

    pub fn append(&self, batch: Batch, durability: Durability) -> Result<()> {
        self.commit(Transition { inbox: self.inbox(), batch, started: None }, durability)
    }

    /// Lets `change` decide on a copy of the inbox, and commits that. It does so even if `change` refuses.
    pub fn change_inbox<T>(
        &self,
        change: impl FnOnce(&mut InboxState) -> (Result<T>, Vec<Effect>),
    ) -> Result<T> {
        let mut inbox = self.inbox();
        let (answer, effects) = change(&mut inbox);
        self.commit(self.plan(inbox, effects, Batch::default())?, Durability::Synced)?;
        answer
    }

    /// Adds the entries for an inbox's effects to `batch`.
    pub fn plan(
        &self,
        inbox: InboxState,
        effects: Vec<Effect>,
        mut batch: Batch,
    ) -> Result<Transition> {
        let mut started = None;
        for effect in effects {
            match effect {
                Effect::Record(change) => batch.push(Author::Host, Entry::Inbox(change)),
                Effect::Withdraw => {
                    let first =
                        self.with_lease(|it| it.turn.as_ref().map_or(0, |turn| turn.first_message));
                    // Before the turn's end, so that a fork cut there does not keep the message.
                    batch.push_first(Author::Host, Entry::Withdrawn(first));
                }
                Effect::Deliver(steer) => self.deliver(steer, true, &mut batch)?,
                Effect::Start(message) => {
                    let run = started.insert(RunId::random()).clone();
                    batch.push(Author::Host, Entry::TurnStarted(run));
                    self.deliver_notices(&mut batch)?;
                    self.deliver(message, false, &mut batch)?;
                }
            }
        }
        Ok(Transition { inbox, batch, started })
    }

    /// Stores a transition, and only then lets it take effect.
    pub fn commit(&self, transition: Transition, durability: Durability) -> Result<()> {
        let SessionEditor { histories, announcer, .. } = self.editor;
        let logged = self.writer.append(&self.header.id, transition.batch, durability)?;
        histories.extend(&self.header.id, &logged);
        self.with_lease(|lease| {
            lease.last_seq = logged.last().map_or(lease.last_seq, |last| last.seq);
            announcer.entries(lease, logged);
            lease.inbox = transition.inbox;
        });
        Ok(())
    }

    pub fn deliver_notices(&self, batch: &mut Batch) -> Result<()> {
        notices::deliver(self.writer, &*self.editor.plugins, &self.header.id, batch)
    }

    pub fn announcer(&self) -> &Announcer {
        &self.editor.announcer
    }

    fn deliver(&self, waiting: InboxMessage, steer: bool, batch: &mut Batch) -> Result<()> {
        let mut message = as_message(&waiting);
        // Clients get a new message with its images, and a queue that was read from the log has links.
        self.writer.load_images(&mut message.parts)?;
        batch.push(waiting.author, Entry::Message(MessageEntry { steer, ..message.into() }));
        Ok(())
    }

    /// Closes what a crash has left open in the log.
    fn mend(&self, inbox_effects: Vec<Effect>) -> Result<()> {
        let id = &self.header.id;
        if let Some(run) = self.writer.open_turn(&self.header)? {
            tracing::warn!(session = %id, %run, "ending a turn whose process died");
            let batch = ending::interrupted(self.writer, id, run)?;
            // Nobody waits for that turn any more, so its end is not announced as news.
            let logged = self.writer.append(id, batch, Durability::Unsynced)?;
            self.with_lease(|lease| lease.last_seq = logged.last().map_or(0, |last| last.seq));
        }
        self.commit(self.plan(self.inbox(), inbox_effects, Batch::default())?, Durability::Unsynced)
    }
}

impl Drop for SessionEdit<'_> {
    /// Starts the turn that the edit has begun, if any, and lets the lease go if none runs.
    fn drop(&mut self) {
        let new_turn = self.with_lease(|lease| {
            lease.is_being_edited = false;
            if lease.has_pending_stop {
                lease.stop();
            }
            let turn = lease.turn.as_mut().filter(|turn| !turn.has_task)?;
            turn.has_task = true;
            Some(turn.stop.clone())
        });
        if let Some((stop, start_turn)) = new_turn.zip(self.editor.start_turn.get()) {
            start_turn(self.header.id.clone(), stop);
        }
    }
}
