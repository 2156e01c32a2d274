//! Appends records and contents to a turn's files, within its limits.

use std::collections::HashSet;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, Read, Seek, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::PathBuf;

use rustix::fs::{AtFlags, CWD, OFlags};
use sideroom_api::limit_advice;

use super::summary::LARGEST_COMPARED;
use crate::record::{Line, Record};
use crate::state::{Digest, FileState, Kept, Stamp};
use crate::turn_log::open_to_append;
use crate::{Spot, TurnLog};

/// A larger content gets a file of its own, which can be a link or a clone.
const LARGEST_PACKED: u64 = 64 * 1024;
/// Records go on a little past the limit on contents, so that what was not kept is still named.
const ROOM_FOR_RECORDS: u64 = 1 << 20;

pub(crate) struct Writer {
    pub log: TurnLog,
    undo: Option<u32>,
    /// Opened at the first write, so that a turn which changes nothing leaves nothing.
    records: Option<File>,
    pack: Option<File>,
    /// What the turn's files hold, as far as this writer knows.
    used: Option<u64>,
    is_full: bool,
    pending: Vec<Record>,
    /// Contents that were kept by a link to a file which may not be gone yet.
    linked: Vec<u64>,
    own_small_files: HashSet<Stamp>,
}

impl Writer {
    pub fn new(log: TurnLog, undo: Option<u32>) -> Self {
        Self {
            log,
            undo,
            records: None,
            pack: None,
            used: None,
            is_full: false,
            pending: Vec::new(),
            linked: Vec::new(),
            own_small_files: HashSet::new(),
        }
    }

    pub fn push(&mut self, record: Record) {
        self.pending.push(record);
    }

    pub fn flush(&mut self) -> io::Result<()> {
        if self.pending.is_empty() || self.is_full {
            self.pending.clear();
            return Ok(());
        }
        if *self.used() > self.log.most_bytes.saturating_add(ROOM_FOR_RECORDS) {
            self.is_full = true;
            self.push(Record::Gap(format!(
                "The turn changed more than could be recorded: {}",
                self.advice()
            )));
        }
        // The first line break ends whatever a killed writer has left.
        let mut line = vec![b'\n'];
        serde_json::to_writer(&mut line, &Line { undo: self.undo, records: &self.pending })?;
        line.push(b'\n');
        self.pending.clear();
        *self.used() += line.len() as u64;
        let records = match &mut self.records {
            Some(open) => open,
            closed => {
                let file = closed.insert(open_to_append(self.log.records())?);
                // Only a sign to readers, so a file system without locks is no failure.
                let _ = file.lock_shared();
                file
            }
        };
        records.write_all(&line)
    }

    /// Why a file of this size cannot be kept.
    pub fn refusal(&mut self, bytes: u64) -> Option<String> {
        if bytes > self.log.most_file_bytes {
            let advice = limit_advice("journal_file_bytes", self.log.most_file_bytes);
            return Some(format!("it has {bytes} bytes, and {advice}"));
        }
        // A few large files must not take the room of all small ones.
        let reserved = if bytes > LARGEST_PACKED { self.log.most_bytes / 4 } else { 0 };
        let is_over = self.used().saturating_add(bytes) > self.log.most_bytes - reserved;
        is_over.then(|| format!("this turn has changed too much: {}", self.advice()))
    }

    /// Says that the turn has left a file like this, and has kept what was there before it.
    pub fn note_own(&mut self, stamp: Stamp) {
        if stamp.bytes <= LARGEST_COMPARED {
            self.own_small_files.insert(stamp);
        } else if self.undo.is_none() {
            // Without the marker, the file is only kept once more than it need be.
            let _ = self.new_number().and_then(|_| File::create(self.marker(stamp)));
        }
    }

    /// Such a file need not be kept again. Each call keeps a small one once, for its diff.
    pub fn is_own(&self, stamp: Stamp) -> bool {
        let is_marked = || stamp.bytes > LARGEST_COMPARED && self.marker(stamp).exists();
        self.undo.is_none() && (self.own_small_files.contains(&stamp) || is_marked())
    }

    /// Keeps what the file at `spot` holds. One that `is_going` is about to lose this name.
    pub fn keep(&mut self, spot: &Spot, file: &mut FileState, is_going: bool) -> io::Result<()> {
        let (bytes, source) = (file.stamp.bytes, spot.open(OFlags::RDONLY));
        if is_going && !file.is_shared && (bytes > LARGEST_PACKED || source.is_err()) {
            let number = self.new_number()?;
            let kept = self.log.kept_apart(number);
            if rustix::fs::linkat(&spot.folder, spot.name(), CWD, kept, AtFlags::empty()).is_ok() {
                self.linked.push(number);
                *self.used() += bytes;
                file.kept = Some(Kept::Linked(number));
                return Ok(());
            }
        }
        self.keep_from(source?.take(bytes), file)
    }

    pub fn keep_from(&mut self, mut source: impl Read, file: &mut FileState) -> io::Result<()> {
        if file.stamp.bytes > LARGEST_PACKED {
            let number = self.new_number()?;
            file.stamp.bytes =
                io::copy(&mut source, &mut File::create(self.log.kept_apart(number))?)?;
            file.kept = Some(Kept::Copied(number));
        } else {
            let mut content = Vec::with_capacity(file.stamp.bytes as usize);
            source.read_to_end(&mut content)?;
            let pack = match &mut self.pack {
                Some(open) => open,
                closed => closed.insert(open_to_append(self.log.pack())?),
            };
            pack.write_all(&content)?;
            file.stamp.bytes = content.len() as u64;
            file.digest = Some(Digest::of(&content));
            // Others append too, so only the end of our own write tells where it began.
            file.kept = Some(Kept::Packed(pack.stream_position()? - file.stamp.bytes));
        }
        *self.used() += file.stamp.bytes;
        Ok(())
    }

    /// Turns each link whose file has not gone after all into a copy, which no write can change.
    pub fn copy_what_stayed(&mut self) -> io::Result<()> {
        for number in std::mem::take(&mut self.linked) {
            let kept = self.log.kept_apart(number);
            let file = kept.metadata()?;
            if file.nlink() > 1 {
                let path = kept.with_extension("copy");
                let mut copy = File::create(&path)?;
                io::copy(&mut File::open(&kept)?, &mut copy)?;
                copy.set_modified(file.modified()?)?;
                fs::rename(path, kept)?;
            } else if file.mode() & 0o400 == 0 {
                fs::set_permissions(kept, Permissions::from_mode(0o600))?;
            }
        }
        Ok(())
    }

    fn new_number(&self) -> io::Result<u64> {
        match DirBuilder::new().mode(0o700).create(self.log.kept_folder()) {
            Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
            _ => Ok(fastrand::u64(..)),
        }
    }

    fn marker(&self, Stamp { inode, bytes, modified }: Stamp) -> PathBuf {
        self.log.kept_folder().join(format!("own-{inode}-{bytes}-{modified}"))
    }

    fn used(&mut self) -> &mut u64 {
        self.used.get_or_insert_with(|| self.log.bytes())
    }

    fn advice(&self) -> String {
        let limit = self.log.most_bytes;
        limit_advice("journal_bytes", format_args!("{limit} bytes, half of the journal"))
    }
}
