//! Records how touched paths were left. What changes there afterwards, with no new touch, is someone
//! else's work.

use std::collections::btree_map::Entry;
use std::io;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Recorder;
use super::recorder::SOME_FILES;
use crate::record::Record;
use crate::state::{Digest, State};
use crate::{Finder, Spot, Version};

/// With its digest, a file that someone saves again unchanged is still known as the turn's. Reading
/// every file of a large change for that would cost as much as writing it did.
const MOST_HASHED_AT_ONCE: usize = 128;

/// Paths that are to be settled. Looking at them takes no recorder, so that can go on meanwhile.
pub struct Unsettled(Vec<Look>);

struct Look {
    path: PathBuf,
    touched_at: Instant,
    is_known: bool,
    is_new: bool,
    after: Option<State>,
}

impl Unsettled {
    /// Passes over a file that `is_in_use`, and a path that cannot be looked at. Those stay unsettled.
    pub fn look(&mut self, hashes_new_files: bool, is_in_use: impl Fn(&Spot) -> bool) {
        let (mut finder, mut room) = (Finder::default(), MOST_HASHED_AT_ONCE);
        for look in &mut self.0 {
            let Ok(mut found) = finder.find(&look.path) else { continue };
            if let Some(spot) = found.as_mut().filter(|spot| spot.is_file()) {
                if is_in_use(spot) {
                    continue;
                }
                // It may have been written to until just now.
                spot.look_again();
            }
            look.after = found.as_ref().map_or(Ok(State::Absent), Spot::state).ok();
            if let Some(State::File(file)) = &mut look.after
                && !look.is_known
                && (hashes_new_files || !look.is_new)
                && room > 0
                && file.stamp.bytes <= Version::LARGEST_HASHED
            {
                room -= 1;
                file.digest = found.as_ref().and_then(Digest::in_spot);
            }
        }
    }
}

impl Recorder {
    pub fn has_unsettled(&self) -> bool {
        !self.unsettled.is_empty()
    }

    /// Those that `is_ready` picks, given when each was last touched.
    pub fn unsettled(&self, is_ready: impl Fn(&Path, Instant) -> bool) -> Unsettled {
        let ready =
            self.unsettled.iter().filter(|(path, touched)| is_ready(path.as_ref(), touched.at));
        let looks = ready.map(|(path, touched)| Look {
            path: path.into(),
            touched_at: touched.at,
            is_known: touched.digest.is_some(),
            is_new: touched.before.is_absent(),
            after: None,
        });
        Unsettled(looks.collect())
    }

    /// Records what was found at each path that `is_sound`, unless that has been touched since.
    pub fn settle(&mut self, looked_at: Unsettled, is_sound: impl Fn(&Path) -> bool) {
        let settled = self.try_settle(looked_at, is_sound);
        self.note_failure(Path::new(SOME_FILES), settled);
    }

    pub(crate) fn settle_all(&mut self) -> io::Result<()> {
        let mut all = self.unsettled(|_, _| true);
        all.look(true, |_| false);
        self.try_settle(all, |_| true)
    }

    fn try_settle(
        &mut self,
        looked_at: Unsettled,
        is_sound: impl Fn(&Path) -> bool,
    ) -> io::Result<()> {
        for Look { path, touched_at, after, .. } in looked_at.0 {
            let Some(mut after) = after.filter(|_| is_sound(&path)) else { continue };
            let Entry::Occupied(touched) = self.unsettled.entry(path.clone().into()) else {
                continue;
            };
            if touched.get().at != touched_at {
                continue;
            }
            let touched = touched.remove();
            let is_replaced = !touched.before.is_same_object(&after);
            if let State::File(file) = &mut after {
                file.digest = file.digest.or(touched.digest.filter(|_| is_replaced));
                if touched.is_covered {
                    self.writer.note_own(file.stamp);
                }
            }
            self.writer.push(Record::Settle { path, after, is_uncertain: false });
        }
        self.writer.flush()?;
        self.writer.copy_what_stayed()
    }
}
