//! Puts back, after a command, what the back end could not keep it from changing.
//!
//! Landlock cannot deny a path beneath one that it allows. Bubblewrap can mount only over a real
//! file or folder, and making one to mount over would litter the user's tree.

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, Permissions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use cap_std::fs::Dir;
use parking_lot::Mutex;

use crate::git;
use crate::layout::Layout;
use crate::paths::{Identity, can_be_mounted_over};
use crate::protocol::Sandbox;
use crate::snapshot::Snapshot;

/// Commands that overlap share a path's watch. Otherwise the later one would take the earlier
/// one's change for the original, and put it back.
#[derive(Default)]
pub(crate) struct Watches(Mutex<HashMap<PathBuf, Weak<Watch>>>);

pub(crate) struct Watch {
    path: PathBuf,
    /// The host is not confined, so it works beneath this handle, where no link can lead it out.
    root: Arc<Dir>,
    root_path: PathBuf,
    /// Locked while it is put back, as two commands may end at once.
    original: Mutex<Original>,
    /// Set for a repository's settings, whose everyday keys may change. It has the roots.
    roots: Option<Layout>,
}

enum Original {
    Content(Snapshot),
    /// Its content may change, but it must stay where it is, and open to its owner.
    Folder {
        handle: File,
        permissions: Permissions,
    },
}

#[derive(Clone, Copy)]
enum Guard {
    Content,
    Place,
}

impl Watches {
    /// Parents come before their children.
    pub fn begin(&self, sandbox: &Sandbox, layout: &Layout) -> io::Result<Vec<Arc<Watch>>> {
        let mut active = self.0.lock();
        active.retain(|_, watch| watch.strong_count() > 0);
        let mut watches = Vec::<Arc<Watch>>::new();
        for (path, guard) in unenforced(sandbox, layout) {
            let Some(root) = layout.outermost_writable(path) else { continue };
            let same_root = watches.last().filter(|last| last.root_path == root);
            let handle = same_root.map(|last| last.root.clone());
            let watch = match active.get(path).and_then(Weak::upgrade) {
                Some(shared) => shared,
                None => {
                    Arc::new(Watch::new(root, handle, path, guard, layout).map_err(|error| {
                        io::Error::other(format!("cannot guard {}: {error}", path.display()))
                    })?)
                }
            };
            active.insert(path.to_owned(), Arc::downgrade(&watch));
            watches.push(watch);
        }
        Ok(watches)
    }
}

fn unenforced<'a>(sandbox: &Sandbox, layout: &'a Layout) -> BTreeMap<&'a Path, Guard> {
    let mut paths = BTreeMap::new();
    let is_landlock = *sandbox == Sandbox::Landlock;
    if layout.is_full_access() || *sandbox == Sandbox::None {
        return paths;
    }
    if *sandbox != Sandbox::Seatbelt {
        paths.extend(layout.pinned().into_iter().map(|folder| (folder, Guard::Place)));
    }
    let controls = layout
        .controls
        .iter()
        .map(PathBuf::as_path)
        .filter(|path| is_landlock || !can_be_mounted_over(path));
    let hidden = layout.hidden_in_writable().filter(|path| !can_be_mounted_over(path));
    paths.extend(controls.chain(hidden).map(|path| (path, Guard::Content)));
    paths
}

impl Watch {
    fn new(
        root_path: &Path,
        root: Option<Arc<Dir>>,
        path: &Path,
        guard: Guard,
        layout: &Layout,
    ) -> io::Result<Self> {
        let root = match root {
            Some(open) => open,
            None => Dir::open_ambient_dir(root_path, cap_std::ambient_authority())?.into(),
        };
        let relative = beneath(root_path, path)?;
        let original = match guard {
            Guard::Content => Original::Content(Snapshot::take(&root, relative)?),
            Guard::Place => {
                let handle = root.open(relative)?.into_std();
                Original::Folder { permissions: handle.metadata()?.permissions(), handle }
            }
        };
        let (path, root_path) = (path.to_owned(), root_path.to_owned());
        let (writable, read_only) = (&layout.writable, &layout.read_only);
        let roots = git::is_settings_file(&path).then(|| Layout {
            writable: writable.clone(),
            read_only: read_only.clone(),
            ..Layout::default()
        });
        Ok(Self { path, root, root_path, original: Mutex::new(original), roots })
    }

    /// Returns a note if there was anything to do.
    pub fn put_back(&self) -> Option<String> {
        let path = self.path.display();
        let outcome = beneath(&self.root_path, &self.path).and_then(|relative| {
            match &*self.original.lock() {
                Original::Content(snapshot) => self.put_content_back(relative, snapshot),
                Original::Folder { handle, permissions } => {
                    self.put_folder_back(relative, handle, permissions)
                }
            }
        });
        match outcome {
            Ok(Outcome::Unchanged) => None,
            Ok(Outcome::PutBack { aside }) => {
                let kept = aside.map(|aside| {
                    format!(" The changed copy is at {}.", self.root_path.join(aside).display())
                });
                Some(format!(
                    "{path} is read-only for commands, and changed while this one ran. It has been \
                     put back as it was.{}",
                    kept.unwrap_or_default()
                ))
            }
            Err(error) => Some(format!(
                "{path} is read-only for commands, and could not be checked or put back: {error}. \
                 The user should look at it before running git there."
            )),
        }
    }

    fn put_content_back(&self, relative: &Path, snapshot: &Snapshot) -> io::Result<Outcome> {
        // Without its folder it controls nothing, as after `git worktree remove`.
        let folder_is_gone =
            || self.path.parent().is_some_and(|up| matches!(up.try_exists(), Ok(false)));
        let is_harmless = |now: Snapshot| match (&self.roots, snapshot.lone_file(), now.lone_file())
        {
            (Some(roots), Some(old), Some(new)) => {
                git::risky_change(&self.path, old, new, roots).is_none()
            }
            _ => now == *snapshot,
        };
        if Snapshot::take(&self.root, relative).is_ok_and(is_harmless) || folder_is_gone() {
            return Ok(Outcome::Unchanged);
        }
        let aside = self.set_aside(relative)?;
        snapshot.write(&self.root, relative)?;
        Ok(Outcome::PutBack { aside })
    }

    fn put_folder_back(
        &self,
        relative: &Path,
        handle: &File,
        permissions: &Permissions,
    ) -> io::Result<Outcome> {
        let original = handle.metadata()?;
        // A folder that its owner cannot enter or write would keep its content from being put back.
        if original.mode() & 0o700 != 0o700 && original.permissions() != *permissions {
            handle.set_permissions(permissions.clone())?;
        }
        let present = self.path.symlink_metadata().ok();
        if present.as_ref().is_some_and(|now| Identity::of(now) == Identity::of(&original)) {
            return Ok(Outcome::Unchanged);
        }
        let now_at = || std::fs::read_link(format!("/proc/self/fd/{}", handle.as_raw_fd()));
        let was_moved = original.nlink() > 0 && now_at()?.starts_with(&self.root_path);
        // Another real folder in its place gets the original controls; a link or a file could redirect.
        if !was_moved && present.is_none_or(|now| now.is_dir()) {
            return Ok(Outcome::Unchanged);
        }
        let aside = self.set_aside(relative)?;
        if was_moved {
            self.root.rename(beneath(&self.root_path, &now_at()?)?, &self.root, relative)?;
        }
        Ok(Outcome::PutBack { aside })
    }

    /// Renames whatever is at `relative` to a free name beside it.
    fn set_aside(&self, relative: &Path) -> io::Result<Option<PathBuf>> {
        match self.root.symlink_metadata(relative) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(None),
            other => other?,
        };
        let mut names = (1..).map(|n: u64| relative.with_added_extension(format!("changed-{n}")));
        let aside = names.find(|name| self.root.symlink_metadata(name).is_err());
        aside
            .map(|aside| self.root.rename(relative, &self.root, &aside).map(|()| aside))
            .transpose()
    }
}

enum Outcome {
    Unchanged,
    PutBack { aside: Option<PathBuf> },
}

fn beneath<'a>(root: &Path, path: &'a Path) -> io::Result<&'a Path> {
    if path == root {
        Ok(Path::new("."))
    } else {
        path.strip_prefix(root).map_err(io::Error::other)
    }
}
