//! What this process knows of a session beyond its log. An idle session has no slot, and so holds no
//! memory, descriptor or task.

use std::collections::{HashMap, HashSet};
use std::fs::{File, TryLockError};
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{Call, Error, Header, LockedFile, Outcome, Result, Seq};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use crate::inbox::Inbox;
use crate::log::is_ephemeral;
use crate::streaming::Streaming;
use crate::{Spending, TurnSummary};

pub struct Slots {
    locks: PathBuf,
    slots: Mutex<HashMap<String, Arc<Mutex<Slot>>>>,
    running: watch::Sender<HashSet<String>>,
}

#[derive(Default)]
pub struct Slot {
    pub claim: Option<Claim>,
    /// It has left the map, so whoever was waiting for it needs a new one.
    is_retired: bool,
}

/// The right to drive a session, which one process has at a time.
pub struct Claim {
    /// As it was when the session was claimed.
    pub header: Arc<Header>,
    /// For the plugins' events.
    pub call: Arc<Call>,
    pub inbox: Inbox,
    pub turn: Option<LiveTurn>,
    /// For the turn that is about to start.
    pub next_waiter: Option<Waiter>,
    /// The session was deleted during the turn, which is winding down.
    pub is_closed: bool,
    pub _lock: Option<LockedFile>,
}

#[derive(Default)]
pub struct LiveTurn {
    pub run: String,
    pub first_message: Seq,
    pub stop: CancellationToken,
    /// Cancelled once the turn's end is stored and announced.
    pub ended: CancellationToken,
    pub streaming: Streaming,
    /// The model's prose in the steps so far.
    pub answer: String,
    /// That of the last step that had any.
    pub last_words: String,
    pub waiter: Option<Waiter>,
    pub spending: Spending,
    /// What it had cost when the user last let it go on, in US dollars.
    pub accepted_cost: f64,
    /// So that a plugin which fails at each step is reported once.
    pub warnings: HashSet<String>,
}

/// A plugin that waits for a turn's outcome and last words.
pub struct Waiter {
    /// The session that its own call is made for.
    pub session: Option<String>,
    pub reply: oneshot::Sender<(Outcome, String)>,
}

impl Waiter {
    /// It gets only a text or an error, so a fragment has to come as an error.
    pub fn answer(self, turn: &TurnSummary, last_words: String) {
        let outcome = turn.cut_short.map_or(turn.outcome.clone(), |cut| Outcome::Failed {
            error: format!("{} It got this far:\n{last_words}", cut.explanation()),
        });
        // It may have been stopped.
        let _ = self.reply.send((outcome, last_words));
    }
}

impl Slot {
    pub fn turn(&self) -> Option<&LiveTurn> {
        self.claim.as_ref()?.turn.as_ref()
    }

    pub fn turn_mut(&mut self) -> Option<&mut LiveTurn> {
        self.claim.as_mut()?.turn.as_mut()
    }
}

impl Claim {
    /// Empty while no turn runs.
    pub fn run(&self) -> String {
        self.turn.as_ref().map(|turn| turn.run.clone()).unwrap_or_default()
    }
}

impl Slots {
    pub fn new(locks: PathBuf) -> Self {
        Self { locks, slots: Mutex::default(), running: watch::Sender::default() }
    }

    /// Runs `work` alone among this process's users of the session. A claim outlasts it only if a
    /// turn is then running.
    pub fn with<T>(&self, session: &str, work: impl FnOnce(&mut Slot) -> T) -> T {
        loop {
            let shared = self.slots.lock().entry(session.into()).or_default().clone();
            let mut slot = shared.lock();
            if slot.is_retired {
                continue;
            }
            let was_running = slot.turn().is_some();
            let value = work(&mut slot);
            let is_running = slot.turn().is_some();
            if !is_running {
                *slot = Slot { claim: None, is_retired: true };
            }
            match (was_running, is_running) {
                (false, true) => self.running.send_modify(|all| _ = all.insert(session.into())),
                (true, false) => self.running.send_modify(|all| _ = all.remove(session)),
                _ => {}
            }
            if !is_running {
                self.slots.lock().remove(session);
            }
            return value;
        }
    }

    pub fn is_running(&self, session: &str) -> bool {
        self.running.borrow().contains(session)
    }

    pub fn running(&self) -> Vec<String> {
        self.running.borrow().iter().cloned().collect()
    }

    pub async fn all_idle(&self) {
        // It fails only without a sender, and `self` is one.
        let _ = self.running.subscribe().wait_for(HashSet::is_empty).await;
    }

    /// An ephemeral session needs none: no other process can see it.
    pub fn lock(&self, session: &Header) -> Result<Option<LockedFile>> {
        let id = &session.id;
        if is_ephemeral(id) {
            return Ok(None);
        }
        let path = self.locks.join(id);
        let failed = |error| {
            Error::Other(format!(
                "cannot lock {} ({error}); check its disk and its folder's permissions",
                path.display()
            ))
        };
        let file = File::create(&path).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(LockedFile(file))),
            Err(TryLockError::Error(error)) => Err(failed(error)),
            Err(TryLockError::WouldBlock) => Err(Error::Conflict(format!(
                "session {id} is in use by another Sideroom process; wait for its turn to end, or stop it there"
            ))),
        }
    }

    pub fn remove_lock(&self, deleted: &Header) {
        let _ = std::fs::remove_file(self.locks.join(&deleted.id));
    }
}
