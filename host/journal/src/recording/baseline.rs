//! Finds the changes of a call that cannot be watched, by looking at the roots before and after it.
//!
//! This cannot tell the call's changes from anyone else's, so each is recorded as uncertain.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use rustix::fs::OFlags;

use super::Recorder;
use crate::coverage::Place;
use crate::record::Record;
use crate::state::{Digest, Stamp, State};
use crate::{Finder, Spot};

const MOST_NAMES: usize = 100_000;
/// Of the copies. The files that changed last come first, as git is least likely to have those.
const MOST_COPIED_BYTES: u64 = 64 << 20;
const MOST_COPIED_FILES: usize = 10_000;
const LARGEST_COPIED: u64 = 4 << 20;

const CUT_OFF: &str = "A call that could not be watched was cut off, so its changes are unknown";
const TOO_MANY: &str =
    "A call could not be watched, and its folders hold too many files to find all of its changes";

/// Keep one for a turn, so that each call copies only what has changed since the last.
#[derive(Default)]
pub struct Baseline {
    before: Listing,
    /// Has no name, so it goes with this process.
    copies: Option<File>,
    offsets: HashMap<Stamp, u64>,
}

#[derive(Default)]
struct Listing {
    states: BTreeMap<PathBuf, State>,
    is_partial: bool,
}

impl Baseline {
    /// Call this just before the call, and [`Baseline::compare`] just after it.
    pub fn take(&mut self, recorder: &mut Recorder) {
        recorder.note_gap(CUT_OFF);
        self.before = list(recorder);
        // What has no copy is named as such by an undo.
        let _ = self.copy_newest(recorder);
    }

    pub fn compare(&mut self, recorder: &mut Recorder) {
        let (before, after) = (std::mem::take(&mut self.before), list(recorder));
        let is_partial = before.is_partial || after.is_partial;
        let mut changed = BTreeMap::new();
        for path in before.states.keys().chain(after.states.keys()) {
            let [old, new] = [&before, &after].map(|listing| listing.states.get(path));
            let is_known = !is_partial || (old.is_some() && new.is_some());
            if is_known && !old.zip(new).is_some_and(|(old, new)| old.looks_like(new)) {
                changed.insert(path, [old, new].map(|state| state.cloned().unwrap_or_default()));
            }
        }
        for (path, [before, _]) in &mut changed {
            let kept = self.keep(recorder, before);
            recorder.note_failure(path, kept);
            recorder.originals.add(path, before);
            recorder.writer.push(Record::Touch {
                path: (*path).clone(),
                before: before.clone(),
                intent: None,
            });
        }
        for (path, [_, mut after]) in changed {
            if let State::File(file) = &mut after {
                file.digest =
                    (file.stamp.bytes <= LARGEST_COPIED).then(|| Digest::at(path)).flatten();
            }
            recorder.writer.push(Record::Settle { path: path.clone(), after, is_uncertain: true });
        }
        if is_partial {
            recorder.note_gap(TOO_MANY);
        }
        recorder.record(Record::GapClosed(CUT_OFF.into()));
    }

    fn copy_newest(&mut self, recorder: &Recorder) -> io::Result<()> {
        let files =
            self.before.states.iter().filter_map(|(path, it)| Some((path, it.file()?.stamp)));
        let mut files = Vec::from_iter(files.filter(|(_, stamp)| stamp.bytes <= LARGEST_COPIED));
        files.sort_by_key(|(_, stamp)| std::cmp::Reverse(stamp.modified));
        let copies = match &mut self.copies {
            Some(copies) if copies.metadata()?.len() < 2 * MOST_COPIED_BYTES => copies,
            none_or_full => {
                self.offsets.clear();
                let folder = recorder.writer.log.stem.parent().ok_or(io::ErrorKind::NotFound)?;
                none_or_full.insert(tempfile::tempfile_in(folder)?)
            }
        };
        let mut room = MOST_COPIED_BYTES;
        for (path, stamp) in files.into_iter().take(MOST_COPIED_FILES) {
            let Some(left) = room.checked_sub(stamp.bytes) else { continue };
            room = left;
            if self.offsets.contains_key(&stamp) {
                continue;
            }
            let Ok(Some(Ok(source))) =
                Spot::find(path).map(|it| it.map(|it| it.open(OFlags::RDONLY)))
            else {
                continue;
            };
            let offset = copies.seek(SeekFrom::End(0))?;
            if io::copy(&mut source.take(stamp.bytes), copies)? == stamp.bytes {
                self.offsets.insert(stamp, offset);
            }
        }
        Ok(())
    }

    /// Moves the copy of a file that has changed into the turn's log.
    fn keep(&mut self, recorder: &mut Recorder, before: &mut State) -> io::Result<()> {
        let (State::File(file), Some(copies)) = (before, &mut self.copies) else { return Ok(()) };
        let Some(&offset) = self.offsets.get(&file.stamp) else { return Ok(()) };
        if recorder.writer.refusal(file.stamp.bytes).is_some() {
            return Ok(());
        }
        copies.seek(SeekFrom::Start(offset))?;
        recorder.writer.keep_from(copies.take(file.stamp.bytes), file)
    }
}

/// The shallowest names first.
fn list(Recorder { coverage, places, .. }: &mut Recorder) -> Listing {
    let mut listing = Listing::default();
    let mut pending = VecDeque::from_iter(coverage.roots().cloned());
    while let Some(folder) = pending.pop_front() {
        let mut finder = Finder::default();
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let path = entry.path();
            let Ok(Some(Ok(state))) = finder.find(&path).map(|it| it.map(|spot| spot.state()))
            else {
                continue;
            };
            let place = if state.is_folder() { places.of_folder(&path) } else { places.of(&path) };
            if place != Place::Recorded {
                continue;
            }
            if listing.states.len() == MOST_NAMES {
                return Listing { is_partial: true, ..listing };
            }
            if state.is_folder() && !coverage.writable.contains(&path) {
                pending.push_back(path.clone());
            }
            listing.states.insert(path, state);
        }
    }
    listing
}
