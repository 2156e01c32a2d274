//! Records one command's changes: as they are made where its calls are watched, and else by comparing.

use sideroom_journal::{Baseline, Recorder, Summary};

use super::system::Watcher;
use crate::protocol::Recording;

const UNWATCHED_JOB: &str = "it started a job that could not be watched";

pub struct Journaling {
    /// Whether the runner has its filter.
    pub is_watched: bool,
    watcher: Option<Watcher>,
    baseline: Baseline,
    /// That of a running command which is not watched.
    comparing: Option<Recorder>,
}

impl Journaling {
    pub fn new(watcher: Option<Watcher>) -> Self {
        Self { is_watched: false, watcher, baseline: Baseline::default(), comparing: None }
    }

    pub fn begin(&mut self, Recording { log, coverage, is_job }: Recording) {
        let mut recorder = Recorder::new(log, coverage);
        match self.watcher.as_ref().filter(|_| self.is_watched) {
            Some(watcher) => watcher.begin(recorder),
            None if is_job => recorder.note_gap(UNWATCHED_JOB),
            None => self.baseline.take(self.comparing.insert(recorder)),
        }
    }

    pub fn finish(&mut self) -> Summary {
        self.comparing.iter_mut().for_each(|recorder| self.baseline.compare(recorder));
        let recorder = self.comparing.take().or_else(|| self.watcher.as_ref()?.end());
        recorder.map(Recorder::finish).unwrap_or_default()
    }
}
