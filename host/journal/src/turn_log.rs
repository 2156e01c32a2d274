//! One turn's files: `NAME.log` with its records, `NAME.pack` with the small contents that they
//! refer to, and the folder `NAME.kept` with the large ones.

use std::fs::{self, File, OpenOptions};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::record::Line;
use crate::state::{FileState, Kept, Stamp};

/// Any process that is given one can append to it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct TurnLog {
    /// The path of its files, less their extensions.
    pub(crate) stem: PathBuf,
    pub(crate) most_bytes: u64,
    pub(crate) most_file_bytes: u64,
}

impl TurnLog {
    pub(crate) fn name(&self) -> String {
        self.stem.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub(crate) fn unlimited(&self) -> Self {
        Self { stem: self.stem.clone(), most_bytes: u64::MAX, most_file_bytes: u64::MAX }
    }

    pub(crate) fn records(&self) -> PathBuf {
        self.stem.with_extension("log")
    }

    pub(crate) fn pack(&self) -> PathBuf {
        self.stem.with_extension("pack")
    }

    pub(crate) fn kept_folder(&self) -> PathBuf {
        self.stem.with_extension("kept")
    }

    pub(crate) fn kept_apart(&self, number: u64) -> PathBuf {
        self.kept_folder().join(number.to_string())
    }

    /// Some of these may not exist.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let apart = self.kept_folder().read_dir().into_iter().flatten().flatten();
        apart.map(|entry| entry.path()).chain([self.pack(), self.records()])
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.files().filter_map(|file| file.symlink_metadata().ok()).map(|file| file.len()).sum()
    }

    /// The lines from a byte on, and the byte at which they end.
    pub(crate) fn read(&self, from: u64) -> io::Result<(Vec<Line>, u64)> {
        let mut file = BufReader::new(File::open(self.records())?);
        let (mut lines, mut end) = (Vec::new(), file.seek(SeekFrom::Start(from))?);
        let mut text = Vec::new();
        while file.read_until(b'\n', &mut text)? > 0 && text.ends_with(b"\n") {
            lines.extend(serde_json::from_slice(&text).ok());
            end += text.len() as u64;
            text.clear();
        }
        Ok((lines, end))
    }

    /// Whether a recorder has it open, in any process.
    pub(crate) fn is_being_written(&self) -> bool {
        File::open(self.records()).is_ok_and(|file| file.try_lock().is_err())
    }

    pub(crate) fn content(&self, file: &FileState) -> io::Result<io::Take<File>> {
        let lost = || io::Error::new(ErrorKind::NotFound, "its old content was not kept");
        let kept = file.kept.ok_or_else(lost)?;
        let (mut opened, start) = match kept {
            Kept::Packed(offset) => (File::open(self.pack())?, offset),
            Kept::Copied(number) | Kept::Linked(number) => {
                (File::open(self.kept_apart(number))?, 0)
            }
        };
        let now = Stamp::of(&rustix::fs::fstat(&opened)?);
        // A program may still have had it open.
        let has_changed = matches!(kept, Kept::Linked(_)) && now.modified != file.stamp.modified;
        if has_changed || now.bytes < start + file.stamp.bytes {
            return Err(lost());
        }
        opened.seek(SeekFrom::Start(start))?;
        Ok(opened.take(file.stamp.bytes))
    }

    pub(crate) fn remove(&self) -> io::Result<()> {
        // The records go first, so that none is left that refers to a missing content.
        if_present(fs::remove_file(self.records()))?;
        if_present(fs::remove_file(self.pack()))?;
        if_present(fs::remove_dir_all(self.kept_folder())).map(drop)
    }
}

pub(crate) fn open_to_append(path: PathBuf) -> io::Result<File> {
    OpenOptions::new().append(true).create(true).mode(0o600).open(path)
}

pub(crate) fn if_present<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
