//! What a recorder has to tell of its call.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rustix::fs::OFlags;
use serde::{Deserialize, Serialize};
use sideroom_api::FileDiff;

use super::moves::moved;
use crate::diff::{UNREAD, read_to_compare};
use crate::state::State;
use crate::{Spot, TurnLog, file_diff};

/// A command that changes more files than this gets no diffs; the turn's diff still has them all.
const MOST_DIFFS: usize = 20;
/// Temporary files are touched too.
const MOST_TOUCHED: usize = 10 * MOST_DIFFS;
pub(super) const LARGEST_COMPARED: u64 = 256 * 1024;
const DIFF_BYTES: usize = 8 * 1024;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub diffs: Vec<FileDiff>,
    /// A sentence on what cannot be undone.
    pub note: Option<String>,
}

/// How each path was before the call. None once there are too many.
pub(super) struct Originals(Option<BTreeMap<PathBuf, State>>);

impl Default for Originals {
    fn default() -> Self {
        Self(Some(BTreeMap::new()))
    }
}

impl Originals {
    pub fn add(&mut self, path: &Path, before: &State) {
        self.0.take_if(|all| all.len() >= MOST_TOUCHED);
        if let Some(all) = &mut self.0 {
            all.entry(path.into()).or_insert_with(|| before.clone());
        }
    }

    pub fn give_up(&mut self) {
        self.0 = None;
    }

    /// What is only moved has no diff, unless it takes a file's place.
    pub fn follow(&mut self, from: &Path, to: &Path) {
        let Some(all) = &mut self.0 else { return };
        all.retain(|path, before| path != to || !before.is_absent());
        let carried: Vec<_> = all.extract_if(.., |path, _| path.starts_with(from)).collect();
        all.extend(carried.into_iter().map(|(path, before)| (moved(&path, from, to), before)));
    }

    pub fn diffs(self, log: &TurnLog) -> Vec<FileDiff> {
        let diff = |(path, before): (PathBuf, State)| {
            let spot = Spot::find(&path).ok()?;
            let after = spot.as_ref().map_or(Ok(State::Absent), Spot::state).ok()?;
            let old = before.file().map(|file| {
                read_to_compare(log.content(file).ok(), file.stamp.bytes, LARGEST_COMPARED)
            });
            let source = spot.filter(Spot::is_file).and_then(|spot| spot.open(OFlags::RDONLY).ok());
            let new = after
                .file()
                .map(|file| read_to_compare(source, file.stamp.bytes, LARGEST_COMPARED));
            let is_unread = old.as_ref().is_some_and(|it| it == UNREAD);
            let has_changed = if is_unread { !before.looks_like(&after) } else { old != new };
            has_changed.then(|| file_diff(&path, old.as_deref(), new.as_deref(), DIFF_BYTES))
        };
        let diffs = self.0.into_iter().flatten().filter_map(diff).take(MOST_DIFFS + 1);
        Some(Vec::from_iter(diffs)).filter(|diffs| diffs.len() <= MOST_DIFFS).unwrap_or_default()
    }
}
