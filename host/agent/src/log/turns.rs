//! Reads from the log how turns have ended.

use std::ops::ControlFlow;

use sideroom_api::{Header, Result, Seq};

use super::{Entry, Log, Logged, kind};

impl Log {
    /// The run of the session's own last turn if that has no end: it runs, or its process died.
    pub fn open_turn(&self, session: &Header) -> Result<Option<String>> {
        let Header { id, cut, .. } = session;
        let ended = self.last(id, kind::TURN_ENDED, *cut)?.map_or(*cut, |end| end.seq);
        Ok(match self.last(id, kind::TURN_STARTED, ended)? {
            Some(Logged { entry: Entry::TurnStarted(run), .. }) => Some(run),
            _ => None,
        })
    }

    /// Whether a turn gave its message back to the queue between two numbers.
    pub fn has_withdrawal(&self, session: &str, after: Seq, before: Option<Seq>) -> Result<bool> {
        let mut is_found = false;
        self.walk_back(session, kind::WITHDRAWN, after, before, |_| {
            is_found = true;
            ControlFlow::Break(())
        })?;
        Ok(is_found)
    }
}
