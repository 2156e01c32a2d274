//! Which files of a plugin's folder go into its build, and which of them have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use ignore::{DirEntry, WalkBuilder};

use crate::project::{COMPONENT, SCENARIOS};

/// At the top of the folder, whatever its .gitignore says.
const NOT_SOURCES: [&str; 5] = [COMPONENT, SCENARIOS, "README.md", "node_modules", "target"];

/// A build may write these itself.
pub const LOCK_FILES: [&str; 2] = ["Cargo.lock", "package-lock.json"];

/// A larger file is known by its size and time.
const LARGEST_HASHED: u64 = 1 << 20;

/// The folder itself and all beneath it, without what is hidden or what its own .gitignore names.
pub fn walk(folder: &Path) -> impl Iterator<Item = DirEntry> + use<> {
    let is_source = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_editors = name.ends_with('~') || name.starts_with('#');
        !(is_editors
            || name == "__pycache__"
            || (entry.depth() == 1 && NOT_SOURCES.contains(&&*name)))
    };
    let mut walk = WalkBuilder::new(folder);
    walk.parents(false)
        .git_global(false)
        .require_git(false)
        .filter_entry(is_source)
        .build()
        .flatten()
}

pub fn last_change(folder: &Path) -> Option<SystemTime> {
    // A folder's time tells of a deleted file. The top one's also tells of the build itself.
    let below = walk(folder).filter(|entry| entry.depth() > 0);
    below.filter_map(|entry| modified(entry.path())).max()
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().and_then(|it| it.modified()).ok()
}

/// Tells one version of a file from the next, without reading it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Stamp([i64; 4]);

impl Stamp {
    pub fn of(file: &Metadata) -> Self {
        Self([file.ino() as i64, file.len() as i64, file.mtime(), file.mtime_nsec()])
    }
}

#[derive(PartialEq, Eq)]
enum Version {
    Hash(blake3::Hash),
    Stamp(Stamp),
}

#[derive(Default)]
pub struct Snapshot(BTreeMap<PathBuf, Version>);

impl Snapshot {
    pub fn of(folder: &Path) -> Self {
        let versions = walk(folder).map(DirEntry::into_path).filter_map(|path| {
            let file = path.metadata().ok().filter(Metadata::is_file)?;
            let version = match file.len() {
                ..=LARGEST_HASHED => Version::Hash(blake3::hash(&std::fs::read(&path).ok()?)),
                _ => Version::Stamp(Stamp::of(&file)),
            };
            Some((path, version))
        });
        Self(versions.collect())
    }

    /// Added, removed or rewritten with other content.
    pub fn changed_since(&self, earlier: &Self) -> BTreeSet<PathBuf> {
        let paths = self.0.keys().chain(earlier.0.keys());
        paths.filter(|path| self.0.get(*path) != earlier.0.get(*path)).cloned().collect()
    }
}
