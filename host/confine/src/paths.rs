//! Where a path leads, and which file is there.

use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

/// Linux's own limit.
pub(crate) const MOST_LINKS: u8 = 40;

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

/// Takes each `..` by its text alone, as if no link came before it.
#[cfg(target_os = "linux")]
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::with_capacity(path.as_os_str().len());
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}

/// The links that a path names on its way, and where it ends. It is empty if nothing is there.
pub(crate) fn links_and_target(path: &Path) -> Vec<PathBuf> {
    let Some(target) = path.exists().then(|| path.canonicalize().ok()).flatten() else {
        return Vec::new();
    };
    let links = path.ancestors().filter(|step| target != path && step.is_symlink());
    let placed =
        links.filter_map(|link| Some(link.parent()?.canonicalize().ok()?.join(link.file_name()?)));
    placed.chain([target.clone()]).collect()
}

/// Also removes what is in folders that their owner may not write, as Go's modules are.
pub(crate) fn remove_tree(top: &Path) {
    if fs::remove_dir_all(top).is_ok() || !is_folder(top) {
        return;
    }
    let mut pending = vec![top.to_owned()];
    while let Some(folder) = pending.pop() {
        let _ = fs::set_permissions(&folder, Permissions::from_mode(0o700));
        let entries = folder.read_dir().into_iter().flatten().flatten();
        pending.extend(entries.map(|entry| entry.path()).filter(|path| is_folder(path)));
    }
    // What is left is tried again at the next pruning.
    let _ = fs::remove_dir_all(top);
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
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Identity {
    device: u64,
    inode: u64,
    created: Option<SystemTime>,
}

impl Identity {
    pub(crate) fn of(file: &Metadata) -> Self {
        Self { device: file.dev(), inode: file.ino(), created: file.created().ok() }
    }

    /// Of a link itself, if that is what is there.
    pub(crate) fn at(path: &Path) -> Option<Self> {
        path.symlink_metadata().ok().as_ref().map(Self::of)
    }
}
