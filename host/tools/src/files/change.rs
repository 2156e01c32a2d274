//! `write` and `edit`: from a file's present content to its next.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use sideroom_api::{Shown, ToolOutput};
use sideroom_confine::Temporary;
use sideroom_journal::{TurnLog, Version, file_diff};

use super::handle::{
    create_folder, explain, if_present, open_folder, open_to_change, open_to_read, read_whole,
    split,
};
use super::recording::Recording;
use super::replace::{LARGEST_CHANGED_FILE, replace};
use super::save::{lock, save};
use super::seen::{Memory, Seen, Sight};
use crate::Ran;
use crate::approval::{ApprovalNeed, Subject, remember_key};
use crate::mask::Mask;
use crate::output::{counted, push_note};
use crate::place::Place;

const LOOSE_MATCH: &str = " It differed from old_text in white space or invisible characters, and the file's own were kept.";

pub const GUARDED: &str =
    "Your editor, shell or other tools later run what it says, outside any sandbox.";

const DIFF_BYTES: usize = 64 * 1024;

#[derive(Debug)]
pub enum Intent {
    Write { content: String },
    Edit { old: String, new: String, all: bool },
}

#[derive(Debug)]
pub struct Change {
    place: Place,
    /// Missing folders are made only beneath this one.
    root: PathBuf,
    intent: Intent,
    /// What the diff that the user saw started from.
    shown_from: Option<Fingerprint>,
    /// Set for the model's own call, which replaces only what the model has seen.
    memory: Option<Memory>,
    /// Set if the file is in the session's temporary folder, of which no undo is kept.
    temporary: Option<Temporary>,
}

/// A file's content, or its absence.
#[derive(Debug, PartialEq, Eq)]
struct Fingerprint(Option<blake3::Hash>);

impl Fingerprint {
    fn of(content: Option<&[u8]>) -> Self {
        Self(content.map(blake3::hash))
    }
}

impl Change {
    pub fn new(
        place: Place,
        root: PathBuf,
        intent: Intent,
        memory: Option<Memory>,
        temporary: Option<Temporary>,
    ) -> Self {
        Self { place, root, intent, shown_from: None, memory, temporary }
    }

    /// Works out the diff to ask about. The change then applies only to the content that it shows.
    pub fn show(&mut self, reason: String) -> Result<ApprovalNeed, String> {
        self.try_show(reason).map_err(|error| self.failure(&error))
    }

    pub fn apply(&self, journal: Option<TurnLog>, mask: &Mask) -> Result<Ran, String> {
        let _one_at_a_time = lock(&self.place.path);
        let mut recording = Recording::new(journal.filter(|_| self.temporary.is_none()));
        let applied = self.try_apply(&mut recording, mask);
        let note = recording.finish();
        let mut ran = applied.map_err(|error| self.failure(&error))?;
        note.iter().for_each(|note| push_note(&mut ran.output.text, note));
        Ok(ran)
    }

    fn verb(&self) -> &'static str {
        match self.intent {
            Intent::Write { .. } => "write",
            Intent::Edit { .. } => "edit",
        }
    }

    fn failure(&self, error: &io::Error) -> String {
        format!("Cannot {} {}: {}.", self.verb(), self.place, explain(error))
    }

    fn try_show(&mut self, reason: String) -> io::Result<ApprovalNeed> {
        let existing = if_present(open_to_read(&self.place.path))?;
        let before = existing.as_ref().map(load).transpose()?;
        let before = before.as_deref();
        self.check_sight(existing.as_ref(), before)?;
        let (after, _) = self.outcome(before)?;
        let path = self.place.path.as_os_str().as_encoded_bytes();
        let action = if before.is_some() { "Change" } else { "Create" };
        let need = ApprovalNeed {
            title: format!("{action} {}", self.place),
            shown: Shown::Diff(diff(&self.place, before, &after)),
            remember_key: remember_key(
                "change",
                [action.as_bytes(), path, before.unwrap_or_default(), &after],
            ),
            refusal: format!(
                "{} was not changed: {}, and the change was not approved. Describe the change instead of making it.",
                self.place,
                if reason == GUARDED {
                    "the user's tools later run it"
                } else {
                    "this session is read-only"
                }
            ),
            reason,
            subject: Subject::Call,
        };
        self.shown_from = Some(Fingerprint::of(before));
        Ok(need)
    }

    fn try_apply(&self, recording: &mut Recording, mask: &Mask) -> io::Result<Ran> {
        self.temporary.iter().try_for_each(Temporary::make)?;
        let (parent, name) = split(&self.place.path)?;
        let is_write = matches!(self.intent, Intent::Write { .. });
        let folder = if is_write {
            create_folder(parent, &self.root, recording)?
        } else {
            open_folder(parent)?
        };
        let existing = open_to_change(&folder, name)?;

        // A file of any size can be written over, though with no diff.
        let is_unread = is_write
            && existing.as_ref().is_some_and(|(_, size)| *size > LARGEST_CHANGED_FILE as u64);
        let before = existing.as_ref().filter(|_| !is_unread).map(load).transpose()?;
        let knows_it = self.check_sight(existing.as_ref(), before.as_deref())?;
        if self
            .shown_from
            .as_ref()
            .is_some_and(|shown| *shown != Fingerprint::of(before.as_deref()))
        {
            return Err(io::Error::other(
                "it changed after the diff was shown, so nothing was written; read it and try again",
            ));
        }
        let (after, summary) = self.outcome(before.as_deref())?;
        if mask.would_replace_secret(before.as_deref().unwrap_or_default(), &after) {
            return Err(io::Error::other(
                "it holds a secret that you saw masked, which this would lose; edit only the lines around it",
            ));
        }
        let (path, file) = (&self.place.path, existing.as_ref().map(|(file, _)| file));
        save(&folder, path, file, &after, recording)?;
        // It is another file now, and so unknown as the session's if it has been lent to the real `/tmp`.
        if self.root.parent() == Some("/tmp".as_ref()) {
            self.temporary.iter().try_for_each(|temporary| temporary.note_made(path))?;
        }
        if *path == self.root {
            self.temporary.iter().try_for_each(|temporary| temporary.claim(path))?;
        }

        let diffs =
            (!is_unread).then(|| file_diff(path, before.as_deref(), Some(&after), DIFF_BYTES));
        let version = || Version::of(&open_to_read(path).ok()?.0, Some(&after)).ok();
        let seen = knows_it.then(version).flatten().map(|version| Seen::new(path, version));
        Ok(Ran { output: ToolOutput::success(summary), diffs: diffs.into_iter().collect(), seen })
    }

    /// Refuses a `write` over what the model has not seen. Returns whether the model will know the whole
    /// file afterwards.
    fn check_sight(
        &self,
        existing: Option<&(File, u64)>,
        content: Option<&[u8]>,
    ) -> io::Result<bool> {
        let Some(Memory(recall)) = &self.memory else { return Ok(false) };
        let Some((file, 1..)) = existing else { return Ok(true) };
        let Seen { path, version } = Seen::new(&self.place.path, Version::of(file, content)?);
        let why = match (recall(&path, &version).map_err(io::Error::other)?, &self.intent) {
            (Sight::Current, _) => return Ok(true),
            (_, Intent::Edit { .. }) => return Ok(false),
            (Sight::Never, _) => "it exists, and you have not read it",
            (Sight::Outdated, _) => "it has changed since you read it",
        };
        Err(io::Error::other(format!(
            "{why}, so the write is refused. Read it first and keep what should stay, or use edit"
        )))
    }

    /// The new content, and what to tell the model once it is saved.
    fn outcome(&self, before: Option<&[u8]>) -> io::Result<(Cow<'_, [u8]>, String)> {
        match &self.intent {
            Intent::Write { content } => {
                let summary =
                    format!("Wrote {} to {}.", counted(content.len(), "byte"), self.place);
                Ok((content.as_bytes().into(), summary))
            }
            Intent::Edit { old, new, all } => {
                let before = before.ok_or(ErrorKind::NotFound)?;
                let replaced = replace(before, old, new, *all).map_err(io::Error::other)?;
                let summary = format!(
                    "Replaced {} in {}, starting at line {}.{}",
                    counted(replaced.count, "occurrence"),
                    self.place,
                    replaced.first_line,
                    if replaced.is_loose { LOOSE_MATCH } else { "" },
                );
                Ok((replaced.bytes.into(), summary))
            }
        }
    }
}

fn load((file, size): &(File, u64)) -> io::Result<Vec<u8>> {
    read_whole(file, *size, LARGEST_CHANGED_FILE)?.ok_or_else(|| {
        io::Error::other(format!(
            "it has {size} bytes, and this tool takes at most {LARGEST_CHANGED_FILE}; change it with bash"
        ))
    })
}

fn diff(place: &Place, before: Option<&[u8]>, after: &[u8]) -> String {
    let name = place.to_string();
    let old_name = if before.is_some() { &name } else { "/dev/null" };
    let hunks = file_diff(&place.path, before, Some(after), usize::MAX).hunks;
    format!("--- {old_name}\n+++ {name}\n{hunks}")
}
