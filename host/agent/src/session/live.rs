//! What this process knows of a session beyond its log. An idle session has no entry here, and so
//! holds no memory, descriptor or task. No lock here is ever held during a write.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{Call, Header, LockedFile, Outcome, RunId, Seq, SessionId};
use sideroom_protocol::{Spending, TurnSummary};
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::streaming::Streaming;
use crate::inbox::InboxState;

#[derive(Default)]
pub struct LiveSessions {
    slots: Mutex<HashMap<SessionId, Arc<Mutex<Slot>>>>,
    running: watch::Sender<HashSet<SessionId>>,
}

#[derive(Default)]
struct Slot {
    lease: Option<Lease>,
    /// It has left the map, so whoever was waiting for it needs a new one.
    is_retired: bool,
}

/// The right to change a session, which one process has at a time. It lasts for one edit, and for
/// any turn that the edit leaves running.
pub struct Lease {
    /// The session as it was when the lease was taken.
    pub header: Arc<Header>,
    /// The circumstances of the session's events, for plugins.
    pub call: Arc<Call>,
    pub inbox: InboxState,
    /// The last entry that clients have been told of. The log may be further during an edit.
    pub last_seq: Seq,
    pub turn: Option<LiveTurn>,
    /// Whoever waits for the turn that is about to start.
    pub next_waiter: Option<Waiter>,
    /// The session was deleted during the turn, which is winding down.
    pub is_closed: bool,
    pub is_being_edited: bool,
    /// A stop came during the edit, so it must also hold for what the edit leaves.
    pub has_pending_stop: bool,
    pub _lock: Option<LockedFile>,
}

pub struct LiveTurn {
    pub run: RunId,
    pub first_message: Seq,
    /// Whether a task has been started to run it.
    pub has_task: bool,
    pub stop: CancellationToken,
    /// Cancelled once the turn's end is stored and announced.
    pub ended: CancellationToken,
    pub streaming: Streaming,
    /// The model's prose in the steps so far.
    pub answer: String,
    /// The prose of the last step that had any.
    pub last_words: String,
    pub waiter: Option<Waiter>,
    pub spending: Spending,
    /// What the turn had cost when the user last let it go on, in US dollars.
    pub accepted_cost: f64,
    /// The warnings that it has shown, so that a plugin which fails at each step is reported once.
    pub warnings: HashSet<String>,
}

/// A plugin that waits for a turn's outcome and last words.
pub struct Waiter {
    /// The session that the plugin's own call is made for.
    pub session: Option<SessionId>,
    pub reply: oneshot::Sender<(Outcome, String)>,
}

impl Waiter {
    /// The plugin gets only a text or an error, so a fragment has to come as an error.
    pub(super) fn answer(self, turn: &TurnSummary, last_words: String) {
        let outcome = turn.cut_short.map_or(turn.outcome.clone(), |cut| Outcome::Failed {
            error: format!("{} It got this far:\n{last_words}", cut.explanation()),
        });
        // Its call may have been stopped.
        let _ = self.reply.send((outcome, last_words));
    }
}

impl LiveTurn {
    pub fn new(run: RunId, waiter: Option<Waiter>) -> Self {
        Self {
            run,
            first_message: 0,
            has_task: false,
            stop: CancellationToken::new(),
            ended: CancellationToken::new(),
            streaming: Streaming::default(),
            answer: String::new(),
            last_words: String::new(),
            waiter,
            spending: Spending::default(),
            accepted_cost: 0.0,
            warnings: HashSet::new(),
        }
    }
}

impl Lease {
    pub fn run(&self) -> Option<RunId> {
        self.turn.as_ref().map(|turn| turn.run.clone())
    }

    /// Tells the running turn to stop, and holds the queue.
    pub fn stop(&mut self) {
        self.has_pending_stop = self.is_being_edited;
        self.inbox.stop();
        self.turn.iter().for_each(|turn| turn.stop.cancel());
    }
}

impl LiveSessions {
    /// Runs `work` alone among this process's users of the session, and gives the lease up afterwards
    /// if no edit and no turn needs it.
    pub fn with<T>(&self, session: &SessionId, work: impl FnOnce(&mut Option<Lease>) -> T) -> T {
        let has_turn = |slot: &Slot| slot.lease.as_ref().is_some_and(|it| it.turn.is_some());
        loop {
            let shared = self.slots.lock().entry(session.clone()).or_default().clone();
            let mut slot = shared.lock();
            if slot.is_retired {
                continue;
            }
            let was_running = has_turn(&slot);
            let value = work(&mut slot.lease);
            let is_running = has_turn(&slot);
            if !is_running && !slot.lease.as_ref().is_some_and(|it| it.is_being_edited) {
                *slot = Slot { lease: None, is_retired: true };
                self.slots.lock().remove(session);
            }
            match (was_running, is_running) {
                (false, true) => self.running.send_modify(|all| _ = all.insert(session.clone())),
                (true, false) => self.running.send_modify(|all| _ = all.remove(session)),
                _ => {}
            }
            return value;
        }
    }

    /// Runs `work` on the session's lease, if this process has one.
    pub fn with_lease<T>(&self, session: &str, work: impl FnOnce(&mut Lease) -> T) -> Option<T> {
        let slot = self.slots.lock().get(session)?.clone();
        slot.lock().lease.as_mut().map(work)
    }

    /// Runs `work` on the session's turn, if this process runs one.
    pub fn with_turn<T>(&self, session: &str, work: impl FnOnce(&mut LiveTurn) -> T) -> Option<T> {
        self.with_lease(session, |lease| lease.turn.as_mut().map(work))?
    }

    /// Stops a session's turn, and returns once that has ended. Returns whether there was one.
    pub async fn stop(&self, session: &SessionId) -> bool {
        self.request_stop(session);
        let stopping = |turn: &mut LiveTurn| turn.stop.is_cancelled().then(|| turn.ended.clone());
        let mut has_waited = false;
        // An edit that was under way may have started the next turn, which is then stopped too.
        while let Some(ended) = self.with_turn(session, stopping).flatten() {
            ended.cancelled().await;
            has_waited = true;
        }
        has_waited
    }

    pub fn request_stop(&self, session: &SessionId) {
        self.with_lease(session, Lease::stop);
    }

    /// The session in which the user watches this one's work: itself, unless another waits for it.
    pub fn watched_from(&self, id: &SessionId) -> SessionId {
        self.with_waiters(id).pop().expect("it holds the session itself")
    }

    /// The session, the one that waits for its turn, and so on.
    pub fn with_waiters(&self, id: &SessionId) -> Vec<SessionId> {
        let mut chain = vec![id.clone()];
        loop {
            let waiting = |turn: &mut LiveTurn| turn.waiter.as_ref()?.session.clone();
            match self.with_turn(&chain[chain.len() - 1], waiting).flatten() {
                Some(waiting) if !chain.contains(&waiting) => chain.push(waiting),
                _ => return chain,
            }
        }
    }

    pub fn is_running(&self, session: &str) -> bool {
        self.running.borrow().contains(session)
    }

    pub fn running(&self) -> Vec<SessionId> {
        self.running.borrow().iter().cloned().collect()
    }

    pub async fn all_idle(&self) {
        // It fails only without a sender, and `self` is one.
        let _ = self.running.subscribe().wait_for(HashSet::is_empty).await;
    }
}
