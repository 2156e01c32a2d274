//! Follows the changes of one tool call or command.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::Writer;
use super::summary::{Originals, Summary};
use crate::coverage::{Place, Places, is_marker};
use crate::record::{Intent, Record, Switch, read_head};
use crate::state::{Digest, State};
use crate::{Coverage, Spot, TurnLog};

/// Nobody else has put anything in a folder that a command has only just made, so a name that the command
/// creates there needs no look. That look would be a quarter of the cost of recording a large copy.
const FRESH_FOLDER: Duration = Duration::from_millis(100);

/// Stands for the path in a failure that concerns no single one.
pub(super) const SOME_FILES: &str = "some files";

/// What a call is about to do to a path.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Makes a file there, or changes the one that is there.
    Write,
    /// Changes the file that is there, and fails if there is none.
    Rewrite,
    /// Makes something there, and fails if the name is taken.
    Create,
    CreateFolder,
    /// Puts something else under the name.
    Replace,
    Remove,
    Permissions,
}

pub struct Recorder {
    pub(super) writer: Writer,
    pub(super) coverage: Coverage,
    pub(super) places: Places,
    /// By the bytes of their paths, so a folder comes before what it holds.
    pub(super) unsettled: BTreeMap<OsString, Touched>,
    pub(super) originals: Originals,
    /// Each with when it was made. One that something old is moved into is no longer among them.
    pub(super) new_folders: HashMap<OsString, Instant>,
    generated: Vec<PathBuf>,
    /// The first thing that could not be kept, and how many could not.
    unkept: Option<(String, usize)>,
}

pub(super) struct Touched {
    pub before: State,
    /// No later change to the path needs another record until it has settled.
    pub is_covered: bool,
    pub at: Instant,
    /// That of the content which the host itself is putting there.
    pub digest: Option<Digest>,
}

impl Recorder {
    pub fn new(log: TurnLog, coverage: Coverage) -> Self {
        Self::writing(Writer::new(log, None), coverage)
    }

    pub(crate) fn writing(writer: Writer, coverage: Coverage) -> Self {
        Self {
            writer,
            places: Places::new(&coverage),
            coverage,
            unsettled: BTreeMap::new(),
            originals: Originals::default(),
            new_folders: HashMap::new(),
            generated: Vec::new(),
            unkept: None,
        }
    }

    /// For a command's system call, which goes on whatever happens here. Returns whether the path is
    /// one that is recorded.
    pub fn before(&mut self, spot: &Spot, effect: Effect) -> bool {
        let path = spot.path();
        if let Some(folder) = path
            .parent()
            .filter(|it| is_marker(path) && self.new_folders.contains_key(it.as_os_str()))
        {
            self.places.mark_generated(folder);
        }
        let recorded = match self.places.of(path) {
            Place::Outside => return false,
            Place::Generated(folder) => {
                self.note_generated(&folder);
                return false;
            }
            Place::Recorded => self.touch(spot, effect, None),
        };
        self.note_failure(path, recorded);
        true
    }

    /// For a removal inside a `.git` by a program other than git. That destroys history, which no tool
    /// can make again, so it is kept like any other file.
    pub fn before_removing_history(&mut self, spot: &Spot) {
        if self.places.of(spot.path()) != Place::Outside {
            let recorded = self.touch(spot, Effect::Remove, None);
            self.note_failure(spot.path(), recorded);
        }
    }

    /// For a change that the host makes itself, and does not make if this fails. Generated folders
    /// are recorded too, as someone means to change this very file.
    pub fn before_saving(
        &mut self,
        path: &Path,
        effect: Effect,
        content: Option<&[u8]>,
    ) -> io::Result<()> {
        let intent = content.and_then(Digest::if_small).map(Intent::Content);
        let spot = Spot::find(path)?.ok_or(io::ErrorKind::NotFound)?;
        self.touch(&spot, effect, intent).map_err(|error| {
            io::Error::other(format!(
                "what it holds now cannot be kept for an undo ({error}); check that the disk of Sideroom's home has room"
            ))
        })
    }

    /// Says in a sentence that changes are missing from the log, and why.
    pub fn note_gap(&mut self, why: &str) {
        self.record(Record::Gap(why.into()));
    }

    /// For a command's rename, which may be git pointing `HEAD` elsewhere.
    pub fn note_if_switch(&mut self, from: &Path, head: &Path, has_changed_files: bool) {
        let is_in = |name| head.iter().any(|part| part == name);
        if head.ends_with("HEAD")
            && matches!(self.places.of(head), Place::Generated(_))
            && !is_in("refs")
            && let Some((from, to)) = read_head(head).zip(read_head(from))
            && from != to
        {
            self.record(Record::Switch(Switch { head: head.into(), from, to, has_changed_files }));
        }
    }

    /// Call this once nothing more can change, also after a failure.
    pub fn finish(mut self) -> Summary {
        let settled = self.settle_all();
        self.note_failure(Path::new(SOME_FILES), settled);
        let note = self.unkept.map(|(first, count)| {
            let others =
                if count > 1 { format!(" Nor can {} more.", count - 1) } else { String::new() };
            format!("The change to {first}.{others}")
        });
        Summary { diffs: self.originals.diffs(&self.writer.log), note }
    }

    /// For a caller that works out its own diffs, or needs none.
    pub fn without_diffs(mut self) -> Self {
        self.originals.give_up();
        self
    }

    pub(crate) fn touch(
        &mut self,
        spot: &Spot,
        effect: Effect,
        intent: Option<Intent>,
    ) -> io::Result<()> {
        let path = spot.path();
        if matches!(effect, Effect::Write | Effect::Rewrite) {
            self.writer.copy_what_stayed()?;
        }
        if let Some(touched) = self.unsettled.get_mut(path.as_os_str()) {
            touched.at = Instant::now();
            if touched.is_covered || effect == Effect::Permissions {
                return Ok(());
            }
        }
        let made = path.parent().and_then(|folder| self.new_folders.get(folder.as_os_str()));
        let is_surely_new =
            effect == Effect::Create && made.is_some_and(|at| at.elapsed() < FRESH_FOLDER);
        let mut before = if is_surely_new { State::Absent } else { spot.state()? };
        let is_futile = match effect {
            Effect::Write => !before.is_absent() && before.file().is_none(),
            Effect::Rewrite => before.file().is_none(),
            Effect::Create | Effect::CreateFolder => !before.is_absent(),
            Effect::Replace => false,
            Effect::Remove | Effect::Permissions => before.is_absent(),
        };
        if is_futile {
            return Ok(());
        }
        if effect == Effect::CreateFolder {
            self.new_folders.insert(path.into(), Instant::now());
        }
        let mut kept = Ok(());
        if let State::File(file) = &mut before
            && effect != Effect::Permissions
            && !self.writer.is_own(file.stamp)
        {
            match self.writer.refusal(file.stamp.bytes) {
                Some(why) => self.note_unkept(path, &why),
                None => {
                    let is_going = matches!(effect, Effect::Replace | Effect::Remove);
                    kept = self.writer.keep(spot, file, is_going);
                }
            }
        }
        // It keeps no content, so it can go out with the next record, or when the path settles.
        let can_wait = before.is_absent()
            && intent.is_none()
            && matches!(effect, Effect::Create | Effect::Write);
        self.touch_as(path, before, effect != Effect::Permissions, intent);
        if can_wait { kept } else { self.writer.flush().and(kept) }
    }

    pub(super) fn touch_as(
        &mut self,
        path: &Path,
        before: State,
        is_covered: bool,
        intent: Option<Intent>,
    ) {
        let digest = match intent {
            // A file with other names is written in place, where a failure can leave anything.
            Some(Intent::Content(digest)) if !before.file().is_some_and(|it| it.is_shared) => {
                Some(digest)
            }
            _ => None,
        };
        if is_covered {
            self.originals.add(path, &before);
        }
        self.writer.push(Record::Touch { path: path.into(), before: before.clone(), intent });
        self.unsettled.insert(path.into(), Touched::now(before, is_covered, digest));
    }

    pub(crate) fn record(&mut self, record: Record) {
        self.writer.push(record);
        let written = self.writer.flush();
        self.note_failure(Path::new(SOME_FILES), written);
    }

    pub(super) fn note_generated(&mut self, folder: &Path) {
        if !self.generated.iter().rev().any(|known| known.as_os_str() == folder) {
            self.generated.push(folder.into());
            self.record(Record::Generated(folder.into()));
        }
    }

    pub(super) fn note_failure(&mut self, path: &Path, recorded: io::Result<()>) {
        if let Err(error) = recorded {
            self.note_unkept(path, &format!("the journal has failed ({error})"));
        }
    }

    fn note_unkept(&mut self, path: &Path, why: &str) {
        let first = || (format!("{} cannot be undone, as {why}", path.display()), 0);
        self.unkept.get_or_insert_with(first).1 += 1;
    }
}

impl Touched {
    pub fn now(before: State, is_covered: bool, digest: Option<Digest>) -> Self {
        Self { before, is_covered, at: Instant::now(), digest }
    }
}
