//! Tells a turn's journal of the host's own change to a file.

use std::io;
use std::path::Path;

use sideroom_journal::{Coverage, Effect, Recorder, TurnLog};

/// Does nothing for a change that belongs to no turn.
pub struct Recording(Option<Recorder>);

impl Recording {
    pub fn new(journal: Option<TurnLog>) -> Self {
        // The tool has checked its path, so there is nothing for a coverage to decide.
        Self(journal.map(|log| Recorder::new(log, Coverage::default()).without_diffs()))
    }

    pub fn before(
        &mut self,
        path: &Path,
        effect: Effect,
        content: Option<&[u8]>,
    ) -> io::Result<()> {
        self.0.as_mut().map_or(Ok(()), |recorder| recorder.before_saving(path, effect, content))
    }

    /// Call this also after a failure. Returns a sentence on what cannot be undone.
    pub fn finish(self) -> Option<String> {
        self.0?.finish().note
    }
}
