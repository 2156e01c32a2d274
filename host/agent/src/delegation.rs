//! A turn that a plugin starts and waits for.

use sideroom_api::{Call, Error, Outcome, Result, WhenBusy};
use tokio::sync::oneshot;

use crate::LocalAgent;
use crate::inbox::Item;
use crate::live::Waiter;

/// Stops a turn whose waiter has gone, as when the waiting session is stopped.
struct StopUnlessEnded<'a> {
    agent: &'a LocalAgent,
    session: &'a str,
    has_ended: bool,
}

impl Drop for StopUnlessEnded<'_> {
    fn drop(&mut self) {
        if !self.has_ended {
            self.agent.request_stop(self.session);
        }
    }
}

impl LocalAgent {
    pub(crate) async fn run_turn_for(&self, call: &Call, id: &str, text: String) -> Result<String> {
        let (reply, replied) = oneshot::channel();
        self.claimed(id, |claim| {
            if claim.turn.is_some() || !claim.inbox.undelivered().is_empty() {
                return Err(Error::Conflict(format!(
                    "session {id} is busy, or has messages waiting"
                )));
            }
            self.check_text(&claim.header, &text)?;
            let session = call
                .session
                .as_ref()
                .map(|session| session.id.clone())
                .filter(|waiting| waiting != id);
            claim.next_waiter = Some(Waiter { session, reply });
            let item = Item::new(text, Vec::new(), call.caller.clone());
            self.change_inbox(claim, |inbox| inbox.submit(item, WhenBusy::Queue))
        })?;
        let mut guard = StopUnlessEnded { agent: self, session: id, has_ended: false };
        let ended = replied.await;
        guard.has_ended = true;
        match ended {
            Ok((Outcome::Completed, last_words)) => Ok(last_words),
            Ok((Outcome::Failed { error }, _)) => Err(Error::Other(error)),
            Ok((Outcome::Stopped, _)) | Err(_) => {
                Err(Error::Conflict("its turn was stopped".into()))
            }
        }
    }

    /// The session in which the user watches this one's work: itself, unless another waits for it.
    pub(crate) fn watched_from(&self, id: &str) -> String {
        self.with_waiters(id).pop().expect("it holds the session itself")
    }

    /// The session, the one that waits for its turn, and so on.
    pub(crate) fn with_waiters(&self, id: &str) -> Vec<String> {
        let mut seen = vec![id.to_owned()];
        loop {
            let current = &seen[seen.len() - 1];
            match self.slots.with(current, |slot| slot.turn()?.waiter.as_ref()?.session.clone()) {
                Some(waiting) if !seen.contains(&waiting) => seen.push(waiting),
                _ => return seen,
            }
        }
    }
}
