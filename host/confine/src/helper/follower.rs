//! Follows what one command changes: call by call where it is watched, and else by comparing.

use sideroom_journal::{Baseline, Recorder};

use super::system::Watcher;
use crate::Ending;
use crate::protocol::{Recording, Unsearched};

const UNWATCHED_JOB: &str =
    "The turn started a job that could not be watched, so its changes are unknown";

pub struct Follower {
    /// Whether the runner has its filter.
    pub is_watched: bool,
    watcher: Option<Watcher>,
    baseline: Baseline,
    /// That of a running command which is not watched.
    comparing: Option<Recorder>,
}

impl Follower {
    pub fn new(watcher: Option<Watcher>) -> Self {
        Self { is_watched: false, watcher, baseline: Baseline::default(), comparing: None }
    }

    pub fn begin(&mut self, recording: Option<Box<Recording>>, unsearched: Option<Unsearched>) {
        let is_job = recording.as_ref().is_some_and(|it| it.is_job);
        let recorder = recording.map(|it| Recorder::new(it.log, it.coverage));
        match (self.watcher.as_ref().filter(|_| self.is_watched), recorder) {
            (Some(watcher), recorder) => watcher.begin(recorder, unsearched),
            (None, Some(mut recorder)) if is_job => recorder.note_gap(UNWATCHED_JOB),
            (None, Some(recorder)) => self.baseline.take(self.comparing.insert(recorder)),
            (None, None) => {}
        }
    }

    /// Adds the command's diffs, and notes on what was put back or cannot be undone.
    pub fn finish(&mut self, ending: &mut Ending) {
        self.comparing.iter_mut().for_each(|recorder| self.baseline.compare(recorder));
        let recorder =
            self.comparing.take().or_else(|| self.watcher.as_ref()?.end(&mut ending.notes));
        let summary = recorder.map(Recorder::finish).unwrap_or_default();
        ending.notes.extend(summary.note);
        ending.diffs = summary.diffs;
    }
}
