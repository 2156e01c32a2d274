//! An [`Access`] worked out against the disk: what a back end has to enforce for one command.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sideroom_api::Mode;
use sideroom_journal::Coverage;

use crate::paths::{Identity, is_canonical, is_folder};
use crate::temporary::{TMP, top_in_shared, top_in_tmp};
use crate::visibility::{Mark, Visibility};
use crate::{Access, Ports, Reach, Temporary, git, guarded};

/// The user's own tools write here all the time, which would stand in the way of each undo.
const HOME_CACHES: [&str; 5] = [".cache", ".cargo", ".local/state", ".npm", ".rustup"];

/// What is neither hidden nor writable can be read.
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
    /// The git folders of the writable roots.
    pub histories: BTreeSet<PathBuf>,
    pub visibility: Visibility,
    /// Readable and writable in any mode, and wherever they lie. They are not journaled.
    pub private: BTreeSet<PathBuf>,
    /// For each settings file that is hidden, the file that commands read in its place.
    pub stand_ins: BTreeMap<PathBuf, PathBuf>,
    /// The caches that bubblewrap mounts.
    pub mounts: BTreeMap<PathBuf, Source>,
    pub temporary: Option<Temporary>,
    /// The folders that can hold those of other sessions.
    pub temporary_parents: Vec<PathBuf>,
    pub tmp: Tmp,
    pub user_home: Option<PathBuf>,
}

/// What is mounted in the place of a folder of the user's.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Source {
    Folder(PathBuf),
    /// The lowest layer comes first.
    Overlay {
        lower: Vec<PathBuf>,
        upper: PathBuf,
        work: PathBuf,
    },
}

/// What a command has as `/tmp`.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Tmp {
    /// The real one, like any other folder.
    #[default]
    Real,
    /// The real one, in which the keeper makes the session's entries.
    Lent,
    /// The session's, with these entries of the real one mounted inside.
    Mounted(BTreeSet<PathBuf>),
}

impl Layout {
    /// The roots and what is hidden, which are all that a back end can fall short of.
    pub fn of(access: &Access) -> Self {
        let full_access = access.mode() == Mode::FullAccess;
        let mut layout = Self { mode: access.mode(), network: full_access, ..Self::default() };
        layout.visibility = Visibility::clone(access.visibility());
        // One that has become a link since is protected where it leads. Most are missing.
        for path in access.visibility().hidden().filter(|path| path.exists()) {
            let real = path.canonicalize().ok().filter(|real| real != path);
            real.into_iter().for_each(|real| layout.visibility.set(real, Mark::Protected));
        }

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
            for folder in shared {
                if layout.visibility.mark(&folder) != Mark::Protected
                    && access.deepest_root(&folder).is_none_or(|root| root.writable)
                {
                    layout.visibility.set(&folder, Mark::Open);
                    layout.histories.insert(folder.clone());
                    layout.writable.insert(folder);
                }
            }
        }

        let read_only = access.roots().iter().filter(|root| !root.writable);
        layout.read_only = read_only
            .map(|root| root.path.clone())
            .filter(|root| layout.outermost_writable(root).is_some() && is_canonical(root))
            .collect();
        layout
    }

    /// `nested` are the working trees inside the roots.
    pub fn for_command(
        access: &Access,
        reach: Reach,
        temporary: &Temporary,
        nested: &[PathBuf],
    ) -> Self {
        let mut layout = Self::of(access);
        layout.network |= reach != Reach::Confined;
        layout.ports = access.ports().clone();
        layout.user_home = access.protected().user_home().map(Path::to_owned);
        if !layout.is_full_access() {
            let roots = access.writable_roots();
            let around = roots.iter().flat_map(|root| root.ancestors());
            layout.controls = layout.controls_of(around.chain(nested.iter().map(PathBuf::as_path)));
            layout
                .histories
                .extend(roots.iter().map(|root| root.join(".git")).filter(|it| is_folder(it)));
        }
        let stand_ins =
            access.user_home().stand_ins.iter().filter(|(file, _)| access.visibility().hides(file));
        layout.stand_ins =
            stand_ins.map(|(file, text)| (file.clone(), temporary.stand_in(text))).collect();
        layout.private.insert(temporary.tmpdir());
        let lent = temporary.lent().into_iter().filter(|_| access.mode() != Mode::FullAccess);
        layout.private.extend(lent.filter(|it| it.to_str().is_some() && !it.is_symlink()));
        layout.temporary_parents = access.protected().temporary_parents().into();
        layout.temporary = Some(temporary.clone());
        layout
    }

    /// Mounts the session's `/tmp`, with these entries of the real one and all that hold a path of this layout.
    pub fn mount_tmp<'a>(
        &mut self,
        chosen: impl Iterator<Item = PathBuf>,
        also: impl Iterator<Item = &'a Path>,
    ) {
        let tops = self.named_paths().filter_map(top_in_tmp).chain(also.filter_map(top_in_tmp));
        let needed = BTreeSet::from_iter(tops).into_iter().filter(|top| top.exists());
        self.tmp = Tmp::Mounted(needed.chain(chosen).collect());
    }

    /// For a back end that cannot ask the user about a guarded file while its command waits.
    pub fn guard_as_controls(&mut self) {
        let tops = self.writable.iter().flat_map(|root| guarded::at_top_of(root));
        let files: Vec<_> =
            tops.filter(|it| !self.is_full_access() && self.is_writable(it)).collect();
        self.controls.extend(files);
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
        let home = access.protected().user_home();
        let in_home = home.iter().flat_map(|home| HOME_CACHES.map(|name| home.join(name)));
        let hidden = self.visibility.hidden().map(Path::to_owned);
        let temporary = access.protected().temporary_parents().iter().chain(&self.private);
        let barred = self.read_only.iter().chain(temporary).cloned().chain(hidden);
        let reopened = self.visibility.reopened().filter(|path| self.is_in_writable_root(path));
        Coverage {
            writable: self.writable.iter().cloned().chain(reopened.map(Path::to_owned)).collect(),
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

    /// Whether a command can write a path, as the command sees it.
    pub fn is_writable(&self, path: &Path) -> bool {
        let is_control = || path.ancestors().any(|above| self.controls.contains(above));
        self.is_own(path) || (self.is_in_writable_root(path) && !self.hides(path) && !is_control())
    }

    pub fn is_in_writable_root(&self, path: &Path) -> bool {
        let mut above = path.ancestors();
        let deepest = above.find(|it| self.writable.contains(*it) || self.read_only.contains(*it));
        deepest.is_some_and(|folder| !self.read_only.contains(folder))
    }

    /// Whether it is in a private folder, a cache or the session's `/tmp`.
    pub fn is_own(&self, path: &Path) -> bool {
        let is_in_tmp = || match (&self.tmp, &self.temporary, top_in_tmp(path)) {
            (Tmp::Lent, Some(temporary), _) => {
                top_in_shared(path).is_some_and(|top| temporary.has_lent(&top))
            }
            (Tmp::Mounted(users), _, Some(top)) => !users.contains(&top),
            (Tmp::Mounted(_), ..) => path == Path::new(TMP),
            _ => false,
        };
        self.private.iter().any(|it| path.starts_with(it))
            || self.cache_at(path).is_some()
            || is_in_tmp()
    }

    /// The mounted cache that a command finds at this path, with its mount point.
    pub fn cache_at<'a>(&'a self, path: &'a Path) -> Option<(&'a Path, &'a Source)> {
        let mut above = path.ancestors().take_while(|_| !self.mounts.is_empty());
        let deepest = above
            .find(|it| self.mounts.contains_key(*it) || self.visibility.own_mark(it).is_some())?;
        Some((deepest, self.mounts.get(deepest)?))
    }

    /// Whether it is hidden, or another session's temporary folder.
    pub fn hides(&self, path: &Path) -> bool {
        let is_anothers = |it: &Temporary| {
            self.temporary_parents.iter().any(|parent| path.starts_with(parent))
                && !it.folder().starts_with(path)
                && !path.starts_with(it.folder())
        };
        self.visibility.hides(path) || self.temporary.as_ref().is_some_and(is_anothers)
    }

    /// The hidden paths that only their being hidden keeps from being written.
    pub fn hidden_in_writable(&self) -> impl Iterator<Item = &Path> {
        let is_exposed = |up: &Path| self.is_writable(up) && !self.is_own(up);
        self.visibility.hidden().filter(move |path| path.parent().is_some_and(is_exposed))
    }

    /// Writable folders that must not be renamed, as that would carry off something guarded.
    pub fn pinned(&self) -> BTreeSet<&Path> {
        if self.is_full_access() {
            return BTreeSet::new();
        }
        let guarded = self.read_only.iter().chain(&self.controls).map(PathBuf::as_path);
        let guarded = guarded.chain(self.hidden_in_writable());
        let mut folders: BTreeSet<_> = guarded.flat_map(|path| path.ancestors().skip(1)).collect();
        folders
            .retain(|folder| self.is_writable(folder) && !self.is_own(folder) && is_folder(folder));
        folders
    }

    /// The paths that a back end's rules or mounts name, but for the caches.
    pub fn named_paths(&self) -> impl Iterator<Item = &Path> {
        let sets = [&self.writable, &self.read_only, &self.controls, &self.private];
        let marked = self.visibility.hidden().chain(self.visibility.reopened());
        sets.into_iter().flatten().map(PathBuf::as_path).chain(marked)
    }

    /// Changes when a path is made, removed or replaced. Rules and mounts hold on to files, not to
    /// names, so a helper that started before such a change no longer enforces this layout.
    pub fn identities(&self) -> Vec<Option<Identity>> {
        self.named_paths().map(Identity::at).collect()
    }
}
