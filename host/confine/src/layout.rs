//! An [`Access`] worked out against the disk: what a back end has to enforce for one command.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sideroom_api::Mode;
use sideroom_journal::Coverage;

use crate::paths::{Identity, is_canonical, is_folder};
use crate::{Access, Ports, Reach, git};

/// The user's own tools write here all the time, which would stand in the way of each undo.
const HOME_CACHES: [&str; 5] = [".cache", ".cargo", ".local/state", ".npm", ".rustup"];

/// Everything else can be read and not written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub mode: Mode,
    pub network: bool,
    pub ports: Ports,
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
    /// The roots and what is hidden, which are all that a back end can fall short of.
    pub fn of(access: &Access) -> Self {
        let full_access = access.mode() == Mode::FullAccess;
        let mut layout = Self { mode: access.mode(), network: full_access, ..Self::default() };
        layout.hidden = access.protected().paths().map(|path| follow_links(path)).collect();

        // A root that has vanished, or has become a link to somewhere else, grants nothing.
        let roots = access.writable_roots().into_iter();
        layout.writable = roots.filter(|root| is_canonical(root)).map(Path::to_owned).collect();
        layout
            .private
            .extend(access.private_folder().filter(|it| is_canonical(it)).map(Path::to_owned));
        if full_access {
            layout.writable.insert("/".into());
        } else {
            let shared: Vec<_> =
                layout.writable.iter().filter_map(|root| git::shared_folder(root)).collect();
            layout.writable.extend(shared.into_iter().filter(|folder| {
                !access.protected().contains(folder)
                    && access.deepest_root(folder).is_none_or(|root| root.writable)
            }));
        }

        let read_only = access.roots().iter().filter(|root| !root.writable);
        layout.read_only = read_only
            .map(|root| root.path.clone())
            .filter(|root| layout.outermost_writable(root).is_some() && is_canonical(root))
            .collect();
        layout
    }

    /// `nested` are the working trees inside the roots.
    pub fn for_command(access: &Access, reach: Reach, scratch: &Path, nested: &[PathBuf]) -> Self {
        let mut layout = Self::of(access);
        layout.network |= reach != Reach::Confined;
        layout.ports = access.ports().clone();
        if !layout.is_full_access() {
            let around = access.writable_roots().into_iter().flat_map(Path::ancestors);
            layout.controls = layout.controls_of(around.chain(nested.iter().map(PathBuf::as_path)));
        }
        layout.writable.insert(scratch.to_owned());
        layout
    }

    /// Those of these working trees' controls that this layout leaves writable.
    pub fn controls_of<'a>(&self, trees: impl Iterator<Item = &'a Path>) -> BTreeSet<PathBuf> {
        let mut controls = BTreeSet::new();
        // Parents come first, and cover what is inside them.
        for control in git::controls_of(trees) {
            if control.to_str().is_some()
                && self.is_writable(&control)
                && !self.writable.contains(&control)
                && !control.ancestors().any(|above| controls.contains(above))
            {
                controls.insert(control);
            }
        }
        controls
    }

    pub fn coverage(&self, access: &Access) -> Coverage {
        let is_root = |path: &PathBuf| {
            path == Path::new("/") || access.roots().iter().any(|root| root.path == *path)
        };
        let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let in_home = home.iter().flat_map(|home| HOME_CACHES.map(|name| home.join(name)));
        let barred = self.read_only.iter().chain(&self.hidden).cloned();
        Coverage {
            writable: self.writable.iter().cloned().collect(),
            barred: barred.chain(["/dev", "/proc", "/sys"].map(PathBuf::from)).collect(),
            // What is writable and no root is a linked worktree's git folder.
            caches: in_home
                .chain(self.writable.iter().cloned())
                .filter(|path| !is_root(path))
                .collect(),
        }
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
        let is_barred = |above: &Path| self.controls.contains(above) || self.hidden.contains(above);
        deepest.is_some_and(|folder| !self.read_only.contains(folder))
            && !path.ancestors().any(is_barred)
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
        folders.retain(|folder| self.is_writable(folder) && is_folder(folder));
        folders
    }

    /// Changes when a path is made, removed or replaced. Rules and mounts hold on to files, not to
    /// names, so a helper that started before such a change no longer enforces this layout.
    pub fn identities(&self) -> Vec<Option<Identity>> {
        let sets = [&self.writable, &self.read_only, &self.controls, &self.hidden, &self.private];
        sets.into_iter().flatten().map(|path| Identity::at(path)).collect()
    }
}

/// Most of these paths are missing, which `exists` finds out in one system call.
fn follow_links(path: &Path) -> PathBuf {
    let real = path.exists().then(|| path.canonicalize().ok());
    real.flatten().unwrap_or_else(|| path.to_owned())
}
