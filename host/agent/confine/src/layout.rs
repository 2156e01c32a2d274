//! An [`Access`] worked out against the disk: what a back end has to enforce for one command.

use std::collections::BTreeSet;
use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use sideroom_api::Mode;

use crate::Access;
use crate::git::Repository;

/// Everything else can be read and not written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub mode: Mode,
    pub network: bool,
    pub writable: BTreeSet<PathBuf>,
    /// Read-only roots that lie inside a writable folder.
    pub read_only: BTreeSet<PathBuf>,
    /// Git's controls that lie inside a writable folder. They need not exist.
    pub controls: BTreeSet<PathBuf>,
    /// Neither readable nor writable. They need not exist.
    pub hidden: BTreeSet<PathBuf>,
    /// Readable and writable, though they lie inside a hidden folder.
    pub private: BTreeSet<PathBuf>,
}

impl Layout {
    pub fn of(access: &Access) -> Self {
        let full_access = access.mode() == Mode::FullAccess;
        let mut layout = Self { mode: access.mode(), network: full_access, ..Self::default() };
        layout.hidden = access.protected().paths().map(|path| follow_links(path)).collect();

        // A root that has vanished, or has become a link to somewhere else, grants nothing.
        let roots = access.writable_roots().into_iter();
        layout.writable = roots.filter(|root| is_real(root)).map(Path::to_owned).collect();
        layout.private.extend(access.private_folder().filter(|f| is_real(f)).map(Path::to_owned));
        let mut controls = Vec::new();
        if full_access {
            layout.writable.insert("/".into());
        } else {
            let repositories: Vec<_> = layout.writable.iter().map(|r| Repository::at(r)).collect();
            for repository in repositories {
                layout.writable.extend(repository.shared_folder.filter(|folder| {
                    !access.protected().contains(folder)
                        && access.deepest_root(folder).is_none_or(|root| root.writable)
                }));
                controls.extend(repository.controls);
            }
        }

        let read_only = access.roots().iter().filter(|root| !root.writable);
        layout.read_only = read_only
            .map(|root| root.path.clone())
            .filter(|root| layout.outermost_writable(root).is_some() && is_real(root))
            .collect();
        layout.controls = controls.into_iter().filter(|path| layout.is_writable(path)).collect();
        layout
    }

    pub fn is_full_access(&self) -> bool {
        self.mode == Mode::FullAccess
    }

    pub fn outermost_writable(&self, path: &Path) -> Option<&Path> {
        self.writable.iter().find(|folder| path.starts_with(folder)).map(PathBuf::as_path)
    }

    pub fn is_writable(&self, path: &Path) -> bool {
        if self.private.iter().any(|folder| path.starts_with(folder)) {
            return true;
        }
        let deepest = path
            .ancestors()
            .find(|folder| self.writable.contains(*folder) || self.read_only.contains(*folder));
        deepest.is_some_and(|folder| !self.read_only.contains(folder))
            && !self.controls.iter().chain(&self.hidden).any(|barred| path.starts_with(barred))
    }

    /// The hidden paths that only their being hidden keeps from being written.
    pub fn hidden_in_writable(&self) -> impl Iterator<Item = &PathBuf> {
        self.hidden.iter().filter(|path| path.parent().is_some_and(|up| self.is_writable(up)))
    }

    /// Writable folders that must not be renamed, as that would carry off something guarded.
    pub fn pinned(&self) -> BTreeSet<&Path> {
        if self.is_full_access() {
            return BTreeSet::new();
        }
        let guarded = self.read_only.iter().chain(&self.controls).chain(self.hidden_in_writable());
        let mut folders: BTreeSet<_> = guarded.flat_map(|path| path.ancestors().skip(1)).collect();
        folders.retain(|folder| self.is_writable(folder) && is_real_folder(folder));
        folders
    }

    /// Changes when a path is made, removed or replaced. Rules and mounts hold on to files, not to
    /// names, so a helper that started before such a change no longer enforces this layout.
    pub fn identities(&self) -> Vec<Option<Identity>> {
        let sets = [&self.writable, &self.read_only, &self.controls, &self.hidden, &self.private];
        sets.into_iter()
            .flatten()
            .map(|path| path.symlink_metadata().ok().as_ref().map(Identity::of))
            .collect()
    }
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
}

fn is_real(path: &Path) -> bool {
    path.canonicalize().is_ok_and(|real| real == path)
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.is_dir())
}

fn follow_links(path: &Path) -> PathBuf {
    let real = path.exists().then(|| path.canonicalize().ok());
    real.flatten().unwrap_or_else(|| path.to_owned())
}
