//! A private JSON file that is replaced whole, and that other processes follow.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use sideroom_api::{Error, Result};

/// Differs once a file has been changed or replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp(u64, u64, i64, i64);

impl From<Metadata> for Stamp {
    fn from(file: Metadata) -> Self {
        Self(file.ino(), file.len(), file.ctime(), file.ctime_nsec())
    }
}

/// A missing file reads as the default.
pub struct Document<T> {
    path: PathBuf,
    pub value: T,
    /// Kept open, so that no successor gets its inode and passes for it within one tick of the clock.
    read_from: Option<(Stamp, File)>,
    is_sound: bool,
}

impl<T: Default + DeserializeOwned> Document<T> {
    /// Reads nothing yet.
    pub fn at(path: PathBuf) -> Self {
        Self { path, value: T::default(), read_from: None, is_sound: true }
    }

    pub fn read(path: PathBuf) -> Result<T> {
        let mut document = Self::at(path);
        document.refresh().map(|_| document.value)
    }

    /// Returns whether it has changed, at the cost of a `stat` if not. Damage is reported once, and
    /// the last good value stays.
    pub fn refresh(&mut self) -> Result<bool> {
        let failed = |error| cannot("read", &self.path, error);
        let now = match self.path.metadata() {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            found => Some(Stamp::from(found.map_err(failed)?)),
        };
        if now == self.read_from.as_ref().map(|(stamp, _)| *stamp) {
            return Ok(false);
        }
        if now.is_none() {
            (self.value, self.read_from, self.is_sound) = (T::default(), None, true);
            return Ok(true);
        }
        let (mut file, mut bytes) = (File::open(&self.path).map_err(failed)?, Vec::new());
        let stamp = file.metadata().map_err(failed)?.into();
        file.read_to_end(&mut bytes).map_err(failed)?;
        (self.read_from, self.is_sound) = (Some((stamp, file)), false);
        // The parser's own words could quote a secret.
        self.value = serde_json::from_slice(&bytes).map_err(|error| {
            Error::Other(format!(
                "{} is damaged at line {}; repair it, or delete it and set up your plugins again",
                self.path.display(),
                error.line()
            ))
        })?;
        self.is_sound = true;
        Ok(true)
    }

    /// Whether the value is that of the file as it was last read.
    pub fn is_sound(&self) -> bool {
        self.is_sound
    }
}

/// The file appears whole or not at all, even after a power cut, and only its owner can read it.
/// The caller holds the folder's lock.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().expect("it lies in the folder");
    // One name, so that the next change takes away a draft that a kill has left, secrets and all.
    let draft = folder.join("draft");
    let write = || {
        let mut file =
            OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
        file.write_all(bytes)?;
        file.sync_all()?;
        fs::rename(&draft, path)?;
        File::open(folder)?.sync_all()
    };
    write().map_err(|error| {
        let _ = fs::remove_file(&draft);
        cannot("write", path, error)
    })
}

pub fn cannot(verb: &str, path: &Path, error: io::Error) -> Error {
    Error::Other(format!("cannot {verb} {}: {error}", path.display()))
}
