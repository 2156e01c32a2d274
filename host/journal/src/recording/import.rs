//! Writes the log of a turn that is known only by its files before and after.

use std::fs::{File, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use super::Writer;
use crate::record::Record;
use crate::state::{Digest, FileState, Permissions, Stamp, State};
use crate::turn_log::if_present;
use crate::{SessionJournal, TurnLog};

const UNREAD: &str = "unread";

/// What was at a path, as far as git knows.
#[derive(Default)]
pub enum ImportedVersion {
    #[default]
    Absent,
    File {
        content: Vec<u8>,
        is_executable: bool,
    },
    Folder,
    Link(PathBuf),
}

pub struct Import {
    writer: Writer,
    /// Stands in for the turn until all of it is stored.
    stand_in: TurnLog,
    /// These come last, as a folder that became a file held its content until then.
    settles: Vec<Record>,
}

impl Import {
    /// None if the turn has been imported already. Its `place` is below zero, before all recorded turns.
    pub fn begin(journal: &SessionJournal, place: i64, turn: &str) -> io::Result<Option<Self>> {
        let (log, stand_in) = (journal.turn_at(place, turn)?, journal.turn_at(place, UNREAD)?);
        if log.records().exists() && !stand_in.records().exists() {
            return Ok(None);
        }
        leave_gap(
            &stand_in,
            "The turn is from an earlier Sideroom, and has not been converted yet",
        )?;
        log.remove()?;
        Ok(Some(Self { writer: Writer::new(log.unlimited(), None), stand_in, settles: Vec::new() }))
    }

    /// A folder comes before what it holds. The rest of the permissions are those that the path has now.
    pub fn add(
        &mut self,
        path: &Path,
        before: ImportedVersion,
        after: ImportedVersion,
    ) -> io::Result<()> {
        let now = State::at(path).unwrap_or_default();
        let mut old = before.state(&now);
        if let (State::File(file), ImportedVersion::File { content, .. }) = (&mut old, &before) {
            self.writer.keep_from(content.as_slice(), file)?;
        }
        self.writer.push(Record::Touch { path: path.into(), before: old, intent: None });
        self.settles.push(Record::Settle {
            path: path.into(),
            after: after.state(&now),
            is_uncertain: false,
        });
        Ok(())
    }

    pub fn note(&mut self, path: &Path, text: &str) {
        self.writer.push(Record::Note { path: path.into(), text: text.into() });
    }

    /// Says that changes are missing, and why.
    pub fn note_gap(&mut self, why: &str) {
        self.writer.push(Record::Gap(why.into()));
    }

    /// Returns once it is on the disk. If the turn could not be `read`, an undo says why.
    pub fn finish(mut self, read: io::Result<()>) -> io::Result<()> {
        if let Err(error) = read {
            self.writer.log.remove()?;
            return leave_gap(
                &self.stand_in,
                &format!("The turn is from an earlier Sideroom, and cannot be converted ({error})"),
            );
        }
        self.settles.into_iter().for_each(|record| self.writer.push(record));
        self.writer.flush()?;
        for path in self.writer.log.files() {
            if_present(File::open(path))?.map_or(Ok(()), |file| file.sync_all())?;
        }
        self.stand_in.remove()
    }
}

fn leave_gap(log: &TurnLog, why: &str) -> io::Result<()> {
    let mut writer = Writer::new(log.unlimited(), None);
    if_present(OpenOptions::new().write(true).truncate(true).open(log.records()))?;
    writer.push(Record::Gap(why.into()));
    writer.flush()
}

impl ImportedVersion {
    fn state(&self, now: &State) -> State {
        let own = |mode| Permissions {
            mode,
            user: rustix::process::geteuid().as_raw(),
            group: rustix::process::getegid().as_raw(),
        };
        match self {
            Self::Absent => State::Absent,
            Self::Folder if now.is_folder() => now.clone(),
            Self::Folder => State::Folder { permissions: own(0o755), inode: 0 },
            Self::Link(target) => State::Link(target.clone()),
            Self::File { content, is_executable } => {
                let mut permissions = now.file().map_or(own(0o644), |file| file.permissions);
                if (permissions.mode & 0o100 != 0) != *is_executable {
                    let for_readers =
                        if *is_executable { (permissions.mode & 0o444) >> 2 } else { 0 };
                    permissions.mode = permissions.mode & !0o111 | for_readers;
                }
                State::File(FileState {
                    permissions,
                    stamp: Stamp { inode: 0, bytes: content.len() as u64, modified: 0 },
                    is_shared: false,
                    digest: Some(Digest::of(content)),
                    kept: None,
                })
            }
        }
    }
}
