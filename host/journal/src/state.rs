//! What is at a path at one moment.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use rustix::fs::{FileType, OFlags, Stat};
use serde::{Deserialize, Serialize};

use crate::Spot;
use crate::record::raw_path;

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum State {
    #[default]
    Absent,
    File(FileState),
    Folder {
        permissions: Permissions,
        inode: u64,
    },
    Link(#[serde(with = "raw_path")] PathBuf),
    /// A socket, a pipe or a device.
    Special,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct FileState {
    pub permissions: Permissions,
    pub stamp: Stamp,
    /// It has other hard links.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_shared: bool,
    /// Left out where reading the file would cost too much.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub kept: Option<Kept>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Permissions {
    pub mode: u32,
    pub user: u32,
    pub group: u32,
}

/// Changes when a file is written or replaced, but not when it is moved.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub inode: u64,
    pub bytes: u64,
    /// In nanoseconds since the Unix epoch.
    pub modified: i64,
}

/// Half of the content's BLAKE3 hash.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Digest(u64, u64);

/// Where a turn's log has a file's content.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Kept {
    /// At this offset in the pack of small files.
    Packed(u64),
    /// In a file of its own, with this number.
    Copied(u64),
    /// Likewise, but it is the very file, which has lost its other name.
    Linked(u64),
}

/// Tells whether a file has changed since someone saw it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    stamp: Option<Stamp>,
    digest: Option<Digest>,
}

impl State {
    pub fn at(path: &Path) -> io::Result<Self> {
        Spot::find(path)?.map_or(Ok(Self::Absent), |spot| spot.state())
    }

    // The fields' types differ between systems.
    #[allow(clippy::unnecessary_cast)]
    pub fn of(stat: &Stat, link_target: impl FnOnce() -> io::Result<PathBuf>) -> io::Result<Self> {
        let mode = stat.st_mode as u32 & 0o7777;
        let permissions = Permissions { mode, user: stat.st_uid, group: stat.st_gid };
        let stamp = Stamp::of(stat);
        Ok(match FileType::from_raw_mode(stat.st_mode) {
            FileType::RegularFile => {
                let is_shared = stat.st_nlink > 1;
                Self::File(FileState { permissions, stamp, is_shared, digest: None, kept: None })
            }
            FileType::Directory => Self::Folder { permissions, inode: stamp.inode },
            FileType::Symlink => Self::Link(link_target()?),
            _ => Self::Special,
        })
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent)
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn file(&self) -> Option<&FileState> {
        match self {
            Self::File(file) => Some(file),
            _ => None,
        }
    }

    pub fn is_of_kind(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    /// Whether both are the very same file or folder, whatever it holds. Links count by their targets.
    pub fn is_same_object(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => one.stamp.inode == other.stamp.inode,
            (Self::Folder { inode: one, .. }, Self::Folder { inode: other, .. }) => one == other,
            _ => self == other,
        }
    }

    /// Whether nothing has touched it between two looks, as far as can be told without reading it.
    pub fn looks_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::File(one), Self::File(other)) => {
                (one.stamp, one.permissions.mode) == (other.stamp, other.permissions.mode)
            }
            (Self::Folder { permissions: one, .. }, Self::Folder { permissions: other, .. }) => {
                one.mode == other.mode
            }
            _ => self == other,
        }
    }
}

impl FileState {
    /// A move or a change of mode keeps no content, which a later record of the same file may have.
    pub fn adopt_content_of(&mut self, later: &Self) {
        if self.kept.is_none() && self.stamp == later.stamp {
            (self.kept, self.digest) = (later.kept, later.digest);
        }
    }

    pub fn has_known_content(&self) -> bool {
        self.digest.is_some() || self.kept.is_some()
    }
}

impl Stamp {
    // The fields' types differ between systems.
    #[allow(clippy::unnecessary_cast)]
    pub fn of(stat: &Stat) -> Self {
        let modified = (stat.st_mtime as i64).wrapping_mul(1_000_000_000);
        let modified = modified.wrapping_add(stat.st_mtime_nsec as i64);
        Self { inode: stat.st_ino as u64, bytes: stat.st_size as u64, modified }
    }
}

impl Digest {
    pub fn of(content: &[u8]) -> Self {
        blake3::hash(content).into()
    }

    pub fn if_small(content: &[u8]) -> Option<Self> {
        (content.len() as u64 <= Version::LARGEST_HASHED).then(|| Self::of(content))
    }

    pub fn of_reader(content: impl Read) -> io::Result<Self> {
        Ok(blake3::Hasher::new().update_reader(content)?.finalize().into())
    }

    pub fn at(path: &Path) -> Option<Self> {
        Self::in_spot(&Spot::find(path).ok()??)
    }

    pub fn in_spot(spot: &Spot) -> Option<Self> {
        Self::of_reader(spot.is_file().then(|| spot.open(OFlags::RDONLY))?.ok()?).ok()
    }
}

impl From<blake3::Hash> for Digest {
    fn from(hash: blake3::Hash) -> Self {
        let (words, _) = hash.as_bytes().as_chunks();
        Self(u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]))
    }
}

impl Version {
    /// A larger file is told by its size and time alone.
    pub const LARGEST_HASHED: u64 = 4 << 20;

    /// Give the `content` where it is at hand, so that saving the same bytes again is no change.
    pub fn of(file: &File, content: Option<&[u8]>) -> io::Result<Self> {
        let stamp = Some(Stamp::of(&rustix::fs::fstat(file)?));
        Ok(Self { stamp, digest: content.and_then(Digest::if_small) })
    }

    pub fn of_content(content: &[u8]) -> Self {
        Self { stamp: None, digest: Some(Digest::of(content)) }
    }

    pub fn matches(&self, other: &Self) -> bool {
        match self.digest.zip(other.digest) {
            Some((one, other)) => one == other,
            None => self.stamp.is_some() && self.stamp == other.stamp,
        }
    }
}
