//! Decides which turn a change belongs to.
//!
//! All that happens within a call of the model's is its turn's: the tool, the hooks around it, what a
//! plugin writes or runs for either, and a subagent's whole turn. What the user does meanwhile, by
//! `!command` or through a plugin, is not.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{Error, Header, Mode, Result, SessionId};
use sideroom_journal::{Journal, SessionJournal, TurnLog};
use sideroom_store::Store;

use crate::session::LiveSessions;

tokio::task_local! {
    /// The session whose model has made the call that this task is working on.
    static CALLING_SESSION: SessionId;
}

pub async fn in_model_call<T>(session: &SessionId, work: impl Future<Output = T>) -> T {
    CALLING_SESSION.scope(session.clone(), work).await
}

pub fn is_in_model_call() -> bool {
    CALLING_SESSION.try_with(|_| ()).is_ok()
}

pub struct TurnLogs {
    pub journal: Journal,
    store: Arc<Store>,
    live: Arc<LiveSessions>,
    /// The log of each session's running turn, once that has changed something.
    open: Mutex<HashMap<SessionId, TurnLog>>,
}

impl TurnLogs {
    pub fn new(journal: Journal, store: Arc<Store>, live: Arc<LiveSessions>) -> Self {
        Self { journal, store, live, open: Mutex::default() }
    }

    /// Where a change that is made now is recorded. Gives none if it is no turn's.
    pub fn current(&self) -> Result<Option<TurnLog>> {
        let Ok(calling) = CALLING_SESSION.try_with(SessionId::clone) else { return Ok(None) };
        let running =
            |id: SessionId| Some((self.live.with_turn(&id, |turn| turn.run.clone())?, id));
        let Some((run, session)) =
            self.live.with_waiters(&calling).into_iter().rev().find_map(running)
        else {
            return Ok(None);
        };
        // Held throughout, since subagents that run at once share the log.
        let mut open = self.open.lock();
        if let Some(log) = open.get(&session) {
            return Ok(Some(log.clone()));
        }
        let log = self.journal_of(&session)?.next_turn(&run).map_err(|error| {
            Error::Other(format!(
                "Not run: what it changes could not be undone, as the journal cannot be written ({error}). The user should check that the disk of Sideroom's home has room."
            ))
        })?;
        Ok(Some(open.entry(session).or_insert(log).clone()))
    }

    /// Like [`TurnLogs::current`], for a plugin's own write or program, which in a read-only session
    /// changes nothing.
    pub fn current_in(&self, session: &Header) -> Result<Option<TurnLog>> {
        if session.settings.posture.mode == Mode::ReadOnly { Ok(None) } else { self.current() }
    }

    pub async fn end_turn(&self, session: &SessionId) {
        let (journal, log) = (self.journal.clone(), self.open.lock().remove(session));
        if let Some(log) = log {
            let _ = tokio::task::spawn_blocking(move || journal.account_for(&log)).await;
        }
    }

    pub fn journal_of(&self, session: &SessionId) -> Result<SessionJournal> {
        Ok(self.journal.session(self.owner_of(session)?.as_str()))
    }

    /// The session whose journal has this one's changes: the user's own that it comes from, unless
    /// that has been deleted.
    pub fn owner_of(&self, session: &SessionId) -> Result<SessionId> {
        let (origin, _) = self.store.origin_of(session)?;
        Ok(self.store.header(&origin.id).or_else(|_| self.store.header(session))?.id)
    }
}
