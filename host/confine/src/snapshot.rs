//! A small file or folder, held in memory to compare with and to write back.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, MetadataExt, OpenOptions, OpenOptionsExt, Permissions};
use rustix::fs::OFlags;

const LARGEST_MIB: u64 = 64;
/// What a name counts for against that size, which so bounds the number of files too.
const ENTRY_BYTES: u64 = 4096;

#[derive(PartialEq, Eq)]
pub(crate) enum Snapshot {
    Absent,
    File {
        permissions: Permissions,
        content: Vec<u8>,
        /// A second name would let a later write reach it by a path that is not guarded.
        has_other_names: bool,
    },
    Folder {
        permissions: Permissions,
        entries: Vec<(OsString, Snapshot)>,
    },
    Link(PathBuf),
    /// A socket, pipe or device. It is not written back.
    Special,
}

impl Snapshot {
    pub fn take(root: &Dir, path: &Path) -> io::Result<Self> {
        Self::take_within(root, path, &mut (LARGEST_MIB << 20))
    }

    /// The content of a file that has no other name.
    pub fn lone_file(&self) -> Option<&[u8]> {
        match self {
            Self::File { content, has_other_names: false, .. } => Some(content),
            _ => None,
        }
    }

    /// Nothing may be at `path`.
    pub fn write(&self, root: &Dir, path: &Path) -> io::Result<()> {
        match self {
            Self::Absent | Self::Special => Ok(()),
            Self::File { permissions, content, .. } => {
                let mut options = OpenOptions::new();
                let mut file =
                    root.open_with(path, options.write(true).create_new(true).mode(0o600))?;
                file.write_all(content)?;
                file.set_permissions(permissions.clone())
            }
            Self::Folder { permissions, entries } => {
                root.create_dir(path)?;
                for (name, entry) in entries {
                    entry.write(root, &path.join(name))?;
                }
                root.set_permissions(path, permissions.clone())
            }
            Self::Link(target) => root.symlink_contents(target, path),
        }
    }

    fn take_within(root: &Dir, path: &Path, budget: &mut u64) -> io::Result<Self> {
        use io::ErrorKind::{NotADirectory, NotFound};
        let metadata = match root.symlink_metadata(path) {
            Err(error) if matches!(error.kind(), NotFound | NotADirectory) => {
                return Ok(Self::Absent);
            }
            other => other?,
        };
        *budget = budget.checked_sub(metadata.len().max(ENTRY_BYTES)).ok_or_else(|| {
            io::Error::other(format!(
                "it holds more than {LARGEST_MIB} MiB; make it smaller, or install bubblewrap"
            ))
        })?;
        let permissions = metadata.permissions();
        if metadata.is_symlink() {
            root.read_link_contents(path).map(Self::Link)
        } else if metadata.is_file() {
            // A job could put a pipe in its place just now, and opening one would wait.
            let no_waiting = OFlags::NONBLOCK.bits().cast_signed();
            let file =
                root.open_with(path, OpenOptions::new().read(true).custom_flags(no_waiting))?;
            let mut content = Vec::with_capacity(metadata.len() as usize);
            file.take(metadata.len()).read_to_end(&mut content)?;
            Ok(Self::File { permissions, content, has_other_names: metadata.nlink() > 1 })
        } else if metadata.is_dir() {
            let mut entries = Vec::new();
            for entry in root.read_dir(path)? {
                let name = entry?.file_name();
                let snapshot = Self::take_within(root, &path.join(&name), budget)?;
                entries.push((name, snapshot));
            }
            entries.sort_by(|(one, _), (other, _)| one.cmp(other));
            Ok(Self::Folder { permissions, entries })
        } else {
            Ok(Self::Special)
        }
    }
}
