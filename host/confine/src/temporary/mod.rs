//! A session's temporary folder, which holds its `/tmp` and its `$TMPDIR`.
//!
//! Bubblewrap [mounts](mounted) the session's `/tmp` over the real one. A command with no mounts of its own
//! sees the real one, to which the session's entries are [lent](lent) while it runs.

mod lent;
mod mounted;

use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::process::{Pid, getuid, test_kill_process};
use serde::{Deserialize, Serialize};

pub(crate) use self::lent::Loan;
pub(crate) use self::mounted::UserEntries;
use crate::paths::{Identity, is_folder, remove_tree};

pub(crate) const TMP: &str = "/tmp";
/// Under Landlock, the keeper makes a command's entries here too. They end with the command.
pub(crate) const SHM: &str = "/dev/shm";

/// A folder that no command has used for this long is removed.
const LONGEST_UNUSED: Duration = Duration::from_secs(7 * 24 * 60 * 60);
/// The name of a folder that ends with its process starts with this, and goes on with the process's id.
const FLEETING: &str = "process-";

/// How many hexadecimal digits end a folder's name. Few leave room in the path of a unix socket.
const DIGITS: usize = 16;

const SLASH_TMP: &str = "tmp";
const TMPDIR: &str = "tmpdir";
const LENT: &str = "lent";
const IN_SHM: &str = "shm";
const MADE: &str = "made";
const STAND_INS: &str = "settings";

/// It is made when it is first needed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Temporary {
    folder: PathBuf,
}

/// A temporary folder that belongs to no session, and is removed when this is dropped.
pub(crate) struct Fleeting(pub Temporary);

impl Drop for Fleeting {
    fn drop(&mut self) {
        self.0.remove();
    }
}

/// Keeps a temporary folder from being tidied or pruned.
pub(crate) struct Hold {
    temporary: Temporary,
    lock: File,
}

/// The folders that can hold all of this user's temporary folders. Entries can be lent only from one on
/// the file system of `/tmp`, so those come first.
pub(crate) fn parents(is_allowed: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let device = |folder: &Path| folder.metadata().map(|it| it.dev()).ok();
    let is_writable = |it: &PathBuf| rustix::fs::access(it, rustix::fs::Access::WRITE_OK).is_ok();
    let usual = [std::env::temp_dir(), TMP.into(), "/var/tmp".into()];
    let mut usable: Vec<_> = usual.iter().filter_map(|it| it.canonicalize().ok()).collect();
    usable.retain(|folder| is_allowed(folder) && is_writable(folder));
    usable.sort_by_key(|folder| device(folder) != device(TMP.as_ref()));
    let name = format!("sideroom-{}", getuid().as_raw());
    let named = usable.into_iter().map(|folder| folder.join(&name));
    named.filter(|parent| parent.symlink_metadata().ok().is_none_or(|it| is_ours(&it))).collect()
}

/// Removes the folders that have not been used for long, or have outlived their process.
pub(crate) fn prune(parent: &Path) {
    for entry in parent.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        let owner =
            name.to_str().and_then(|it| it.strip_prefix(FLEETING)?.split('-').next()?.parse().ok());
        let unused_for = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
        let is_over = match owner.and_then(Pid::from_raw) {
            Some(process) => test_kill_process(process).is_err(),
            None => unused_for().is_some_and(|time| time > LONGEST_UNUSED),
        };
        if is_over && File::open(entry.path()).is_ok_and(|folder| folder.try_lock().is_ok()) {
            remove_tree(&entry.path());
        }
    }
}

impl Temporary {
    /// The one that `name` stands for in each process or, if it `is_fleeting`, in this one.
    pub(crate) fn named(parent: &Path, name: &[u8], is_fleeting: bool) -> Self {
        let owner =
            if is_fleeting { format!("{FLEETING}{}-", std::process::id()) } else { "".into() };
        Self { folder: parent.join(format!("{owner}{}", &blake3::hash(name).to_hex()[..DIGITS])) }
    }

    /// Whether a temporary folder could have this name.
    pub(crate) fn could_be_named(name: &[u8]) -> bool {
        name.starts_with(FLEETING.as_bytes())
            || (name.len() == DIGITS && name.iter().all(u8::is_ascii_hexdigit))
    }

    /// What commands have as `$TMPDIR`.
    pub fn tmpdir(&self) -> PathBuf {
        self.folder.join(TMPDIR)
    }

    /// Where the session's own entry of `/tmp` lies, for a path in `/tmp` that the user does not have.
    pub fn in_place_of(&self, path: &Path) -> Option<PathBuf> {
        let own =
            self.slash_tmp().join(name_in_tmp(path).filter(|_| !path.starts_with(self.parent()))?);
        let is_own = own.symlink_metadata().is_ok_and(|file| !mounted::is_mount_point(&file));
        let is_free = || top_in_tmp(path).is_some_and(|top| top.symlink_metadata().is_err());
        (is_own || is_free()).then(|| self.slash_tmp().join(path.strip_prefix(TMP).unwrap_or(path)))
    }

    /// The path in `/tmp` that stands for one in the session's own.
    pub fn as_commands_see(&self, path: &Path) -> Option<PathBuf> {
        Some(Path::new(TMP).join(path.strip_prefix(self.slash_tmp()).ok()?))
    }

    /// The folder, of those that the session may write, that holds a canonical path.
    pub fn top_of(&self, path: &Path) -> Option<PathBuf> {
        let own = [self.slash_tmp(), self.tmpdir()].into_iter().find(|it| path.starts_with(it));
        own.or_else(|| top_in_tmp(path).filter(|top| self.has_lent(top)))
    }

    pub fn make(&self) -> io::Result<()> {
        let make =
            |name| DirBuilder::new().recursive(true).mode(0o700).create(self.folder.join(name));
        let made = [SLASH_TMP, TMPDIR, LENT].into_iter().try_for_each(make).and_then(|()| {
            let is_private = is_ours(&self.parent().symlink_metadata()?) && self.has_no_links();
            self.remove_mount_points(|entry| !entry.exists());
            if is_private {
                Ok(())
            } else {
                Err(io::Error::other("it belongs to another user, or holds a link"))
            }
        });
        made.map_err(|cause| {
            io::Error::other(format!(
                "cannot make a temporary folder in {}: {cause}; set TMPDIR to a writable folder",
                self.parent().display()
            ))
        })
    }

    pub fn remove(&self) {
        self.take_back();
        remove_tree(&self.folder);
    }

    /// Does what a host that has died would have done.
    pub(crate) fn abandon(&self) {
        let name = self.folder.file_name().unwrap_or_default().as_encoded_bytes();
        if name.starts_with(FLEETING.as_bytes()) { self.remove() } else { self.take_back() }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// It holds the folders of all sessions.
    pub(crate) fn parent(&self) -> &Path {
        self.folder.parent().unwrap_or(&self.folder)
    }

    /// The folder with the session's own entries of `/tmp`.
    pub fn slash_tmp(&self) -> PathBuf {
        self.folder.join(SLASH_TMP)
    }

    /// Where commands keep their caches, if they may leave nothing in Sideroom's home.
    pub(crate) fn caches(&self) -> PathBuf {
        self.folder.join("caches")
    }

    /// Where the stand-in for a settings file is kept.
    pub(crate) fn stand_in(&self, text: &str) -> PathBuf {
        self.folder.join(STAND_INS).join(&blake3::hash(text.as_bytes()).to_hex()[..32])
    }

    pub(crate) fn hold(&self) -> io::Result<Hold> {
        loop {
            self.make()?;
            let Ok(lock) = File::open(&self.folder) else { continue };
            lock.lock_shared()?;
            // The last holder may have tidied it away meanwhile.
            if Identity::at(&self.folder) == Some(Identity::of(&lock.metadata()?)) {
                lock.set_modified(std::time::SystemTime::now())?;
                self.make()?;
                return Ok(Hold { temporary: self.clone(), lock });
            }
        }
    }

    /// A session with all of `/tmp` as a root could have put one there.
    fn has_no_links(&self) -> bool {
        let folders = [SLASH_TMP, TMPDIR, LENT].map(|name| self.folder.join(name));
        folders.iter().chain([&self.folder]).all(|folder| is_folder(folder))
    }

    /// Leaves only what the session has made.
    fn tidy(&self) {
        self.remove_mount_points(|_| true);
        let _ = fs::remove_file(self.folder.join(MADE));
        [STAND_INS, IN_SHM].iter().for_each(|name| remove_tree(&self.folder.join(name)));
        let folders = [SLASH_TMP, TMPDIR, LENT, ""].map(|name| self.folder.join(name));
        if folders[..3]
            .iter()
            .all(|it| it.read_dir().is_ok_and(|mut inside| inside.next().is_none()))
        {
            folders.iter().for_each(|folder| _ = fs::remove_dir(folder));
        }
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        if self.lock.unlock().is_ok() && self.lock.try_lock().is_ok() {
            self.temporary.tidy();
            let _ = self.lock.unlock();
        }
    }
}

/// The name of the entry of `/tmp` that a path is, or lies in.
pub(crate) fn name_in_tmp(path: &Path) -> Option<&OsStr> {
    path.strip_prefix(TMP).ok()?.iter().next().filter(|name| *name != "..")
}

pub(crate) fn top_in_tmp(path: &Path) -> Option<PathBuf> {
    name_in_tmp(path).map(|name| Path::new(TMP).join(name))
}

/// The entry of `/tmp` or of `/dev/shm` that a path is, or lies in.
pub(crate) fn top_in_shared(path: &Path) -> Option<PathBuf> {
    top_in_tmp(path)
        .or_else(|| Some(Path::new(SHM).join(path.strip_prefix(SHM).ok()?.iter().next()?)))
}

fn is_ours(folder: &fs::Metadata) -> bool {
    folder.is_dir() && folder.uid() == getuid().as_raw() && folder.mode() & 0o077 == 0
}
