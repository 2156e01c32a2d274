//! Where a path leads, and which file is there.

use std::fs::Metadata;
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

/// Linux's own limit.
const MOST_LINKS: u8 = 40;

/// Like `canonicalize`, but a missing part, or a link to one, is no error.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| {
        let mut resolved = PathBuf::new();
        follow(&mut resolved, &std::path::absolute(path)?, &mut { MOST_LINKS })?;
        // Only `canonicalize` gives a name's true case, where the file system ignores case.
        let respelled = resolved.ancestors().find_map(|existing| {
            let mut path = existing.canonicalize().ok()?;
            path.extend(resolved.strip_prefix(existing).ok()?);
            Some(path)
        });
        Ok(respelled.unwrap_or(resolved))
    })
}

/// Links that form a loop lead nowhere else, so such a path stands for itself.
pub(crate) fn resolve_or_keep(path: &Path) -> PathBuf {
    resolve(path).unwrap_or_else(|_| path.to_owned())
}

fn follow(resolved: &mut PathBuf, path: &Path, links_left: &mut u8) -> io::Result<()> {
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => _ = resolved.pop(),
            part => {
                resolved.push(part);
                if let Ok(target) = resolved.read_link() {
                    let looping = || io::Error::other("its symlinks form a loop");
                    *links_left = links_left.checked_sub(1).ok_or_else(looping)?;
                    resolved.pop();
                    follow(resolved, &target, links_left)?;
                }
            }
        }
    }
    Ok(())
}

/// It exists, and no part of it is a link.
pub(crate) fn is_canonical(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

/// A mount needs something there, and would follow a link.
pub(crate) fn can_be_mounted_over(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| !file.is_symlink())
}

/// A link to one is not.
pub(crate) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.is_dir())
}

/// Tells a file from any other, also from a later one that got its inode number.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Identity {
    device: u64,
    inode: u64,
    created: Option<SystemTime>,
}

impl Identity {
    pub fn of(file: &Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino(), created: file.created().ok() }
    }

    /// Of a link itself, if that is what is there.
    pub fn at(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().as_ref().map(Self::of)
    }
}
