//! Renames. One is recorded as a rename, which keeps no content however much is moved.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::recorder::Touched;
use super::{Effect, Recorder};
use crate::Spot;
use crate::coverage::Place;
use crate::record::{Record, Rename};
use crate::state::State;

/// A rename that is about to be tried. Hand it to [`Recorder::after_move`].
pub struct PendingMove(Rename);

impl PendingMove {
    pub fn has_happened(&self) -> bool {
        self.0.has_happened()
    }

    /// Whether this path could mean something else once the rename is done.
    pub fn bears_on(&self, path: &Path) -> bool {
        [&self.0.from, &self.0.to].iter().any(|end| path.starts_with(end) || end.starts_with(path))
    }
}

impl Recorder {
    /// For a command's rename, which goes on whatever happens here.
    pub fn before_move(&mut self, from: &Spot, to: &Spot) -> Option<PendingMove> {
        // A generated folder moves as a whole like any other, so what counts is where each end lies.
        let [source, target] = [from, to].map(|end| match self.places.of(end.path()) {
            Place::Generated(folder) if *folder == *end.path() && from.is_folder() => {
                Place::Recorded
            }
            place => place,
        });
        let recorded = match (&source, &target) {
            (Place::Recorded | Place::Generated(_), Place::Recorded) => self.try_move(from, to),
            (Place::Recorded, _) | (_, Place::Recorded) => {
                self.copy_tree(from, to.path()).map(|()| None)
            }
            _ => Ok(None),
        };
        for place in [source, target] {
            if let Place::Generated(folder) = place {
                self.note_generated(&folder);
            }
        }
        recorded.unwrap_or_else(|error| {
            self.note_failure(from.path(), Err(error));
            None
        })
    }

    /// For a command that swaps two names, which is too rare to be recorded as anything but changes.
    pub fn before_exchange(&mut self, one: &Spot, other: &Spot) {
        let recorded =
            self.copy_tree(one, other.path()).and_then(|()| self.copy_tree(other, one.path()));
        self.note_failure(one.path(), recorded);
    }

    pub fn after_move(&mut self, PendingMove(rename): PendingMove, has_happened: bool) {
        if has_happened {
            let Rename { from, to, state } = &rename;
            self.take_unsettled(to);
            for (path, touched) in self.take_unsettled(from) {
                self.unsettled.insert(
                    moved(Path::new(&path), from, to).into(),
                    Touched { at: Instant::now(), ..touched },
                );
            }
            self.unsettled
                .entry(to.into())
                .or_insert_with(|| Touched::now(state.clone(), false, None));
            self.originals.follow(from, to);
            if state.is_folder() {
                self.new_folders.retain(|folder, _| !Path::new(folder).starts_with(to));
                self.places.forget(from);
                self.places.forget(to);
            }
        }
        self.record(Record::Moved { rename, has_happened });
    }

    pub(crate) fn try_move(&mut self, from: &Spot, to: &Spot) -> io::Result<Option<PendingMove>> {
        let state = from.state()?;
        // Between two names of one file, a rename does nothing.
        let is_futile = state.file().is_some() && state.is_same_object(&to.state()?);
        if state.is_absent() || is_futile || from.path() == to.path() {
            return Ok(None);
        }
        self.touch(to, Effect::Replace, None)?;
        // Such as a temporary file that takes the real one's place: both ends only have to settle.
        let is_covered =
            self.unsettled.get(from.path().as_os_str()).is_some_and(|it| it.is_covered);
        if !state.is_folder() && (is_covered || state.file().is_none()) {
            return self.touch(from, Effect::Remove, None).map(|()| None);
        }
        to.path().parent().map(|folder| self.new_folders.remove(folder.as_os_str()));
        let rename = Rename { from: from.path().into(), to: to.path().into(), state };
        self.writer.push(Record::Moving(rename.clone()));
        self.writer.flush()?;
        Ok(Some(PendingMove(rename)))
    }

    /// Records a move as the removal of each thing at `from`, and its creation at `to`.
    fn copy_tree(&mut self, from: &Spot, to: &Path) -> io::Result<()> {
        let mut pending = vec![from.path().to_owned()];
        while let Some(path) = pending.pop() {
            let Some(source) = Spot::find(&path)? else { continue };
            let target = moved(&path, from.path(), to);
            let is_recorded = self.before(&source, Effect::Remove);
            let lands_recorded = match Spot::find(&target)? {
                Some(taken) => self.before(&taken, Effect::Replace),
                None => self.expect_new(&target),
            };
            if source.is_folder() && (is_recorded || lands_recorded) {
                pending.extend(path.read_dir()?.flatten().map(|entry| entry.path()));
            }
        }
        self.writer.flush()
    }

    /// For a path whose folder is yet to arrive.
    fn expect_new(&mut self, path: &Path) -> bool {
        let is_recorded = self.places.of(path) == Place::Recorded;
        if is_recorded && !self.unsettled.contains_key(path.as_os_str()) {
            self.touch_as(path, State::Absent, true, None);
        }
        is_recorded
    }

    /// Those at or beneath `top`.
    fn take_unsettled(&mut self, top: &Path) -> Vec<(OsString, Touched)> {
        let mut end = top.as_os_str().to_owned();
        // The character after the slash.
        end.push("0");
        let near = top.as_os_str().to_owned()..end;
        self.unsettled.extract_if(near, |path, _| Path::new(path).starts_with(top)).collect()
    }
}

pub(super) fn moved(path: &Path, from: &Path, to: &Path) -> PathBuf {
    to.iter().chain(path.strip_prefix(from).unwrap_or(path)).collect()
}
