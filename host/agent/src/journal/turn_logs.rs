//! Decides which turn a change belongs to.
//!
//! All that happens within a call of the model's is its turn's: the tool, the hooks around it, what a
//! plugin writes or runs for either, and a subagent's whole turn. What the user does meanwhile, by
//! `!command` or through a plugin, is not.

use std::collections::HashMap;

use parking_lot::Mutex;
use sideroom_api::{Error, Header, Mode, Result};
use sideroom_journal::{Journal, TurnLog};

use crate::LocalAgent;

tokio::task_local! {
    /// The session whose model has made the call that this task is working on.
    static CALLING_SESSION: String;
}

pub async fn in_model_call<T>(session: &str, work: impl Future<Output = T>) -> T {
    CALLING_SESSION.scope(session.into(), work).await
}

pub struct TurnLogs {
    pub journal: Journal,
    /// By session, that of its running turn.
    open: Mutex<HashMap<String, TurnLog>>,
}

impl TurnLogs {
    pub fn new(journal: Journal) -> Self {
        Self { journal, open: Mutex::default() }
    }

    pub async fn end_turn(&self, session: &str) {
        let (journal, log) = (self.journal.clone(), self.open.lock().remove(session));
        if let Some(log) = log {
            let _ = tokio::task::spawn_blocking(move || journal.account_for(&log)).await;
        }
    }
}

impl LocalAgent {
    /// Where a change that is made now is recorded. None if it is no turn's.
    pub(crate) fn current_turn_log(&self) -> Result<Option<TurnLog>> {
        let Ok(calling) = CALLING_SESSION.try_with(String::clone) else { return Ok(None) };
        let running =
            |id: String| Some((self.slots.with(&id, |slot| Some(slot.turn()?.run.clone()))?, id));
        let Some((run, session)) = self.with_waiters(&calling).into_iter().rev().find_map(running)
        else {
            return Ok(None);
        };
        if let Some(log) = self.turn_logs.open.lock().get(&session) {
            return Ok(Some(log.clone()));
        }
        let log = self.turn_logs.journal.session(self.journal_owner(&session)?).next_turn(&run).map_err(|error| {
            Error::Other(format!(
                "Not run: what it changes could not be undone, as the journal cannot be written ({error}). The user should check that the disk of Sideroom's home has room."
            ))
        })?;
        Ok(Some(self.turn_logs.open.lock().entry(session).or_insert(log).clone()))
    }

    /// For a plugin's own write or program, which in a read-only session changes nothing.
    pub(crate) fn turn_log_for(&self, session: &Header) -> Result<Option<TurnLog>> {
        if session.settings.posture.mode == Mode::ReadOnly {
            Ok(None)
        } else {
            self.current_turn_log()
        }
    }

    /// The user's own session that this one comes from, unless that has been deleted.
    pub(crate) fn journal_owner(&self, session: &str) -> Result<String> {
        let (origin, _) = self.origin_of(session)?;
        Ok(self.log.header(&origin.id).or_else(|_| self.log.header(session))?.id)
    }
}
