//! Moves a session's entries to the real `/tmp` while its commands run there, and back afterwards.
//!
//! Each entry that is away has a marker, which says which file it is, and each file that the session makes
//! inside one is noted. So no file of the user's is taken back, even after a crash.

use std::collections::HashSet;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::{CWD, RenameFlags, renameat_with};

use super::mounted::is_mount_point;
use super::{Hold, IN_SHM, LENT, MADE, SHM, TMP, Temporary};
use crate::paths::{Identity, remove_tree};

/// The entries go back when the last loan ends.
pub(crate) struct Loan {
    hold: Hold,
    lock: File,
    /// On each entry whose name was taken in the real `/tmp`.
    pub notes: Vec<String>,
}

impl Temporary {
    pub(crate) fn lend(&self) -> io::Result<Loan> {
        let hold = self.hold()?;
        let lock = File::open(self.folder.join(LENT))?;
        lock.lock_shared()?;
        let mut notes = Vec::new();
        for entry in self.slash_tmp().read_dir()?.flatten() {
            let Some(file) = entry.metadata().ok().filter(|it| !is_mount_point(it)) else {
                continue;
            };
            let (own, real) = (entry.path(), Path::new(TMP).join(entry.file_name()));
            self.mark(&real, Identity::of(&file))?;
            if let Err(error) = move_entry(&own, &real, RenameFlags::NOREPLACE) {
                let (own, real) = (own.display(), real.display());
                notes.push(format!(
                    "This session's {real} could not be put there: {error}. It is at {own}."
                ));
            }
        }
        Ok(Loan { hold, lock, notes })
    }

    /// Whether this entry of the real `/tmp` is the session's.
    pub(crate) fn has_lent(&self, entry: &Path) -> bool {
        let marked = self.marker(entry).read_link().ok();
        marked.is_some_and(|marked| Identity::at(entry).is_some_and(|it| marked == as_text(it)))
    }

    /// Makes whatever is now at this entry of the real `/tmp` the session's.
    pub fn claim(&self, entry: &Path) -> io::Result<()> {
        Identity::at(entry).map_or(Ok(()), |file| self.mark(entry, file))
    }

    /// The session's entries in the real `/tmp`.
    pub(crate) fn lent(&self) -> Vec<PathBuf> {
        self.marked(TMP).filter(|entry| self.has_lent(entry)).collect()
    }

    /// Notes a file that the session has made inside one of its entries.
    pub fn note_made(&self, file: &Path) -> io::Result<()> {
        let Some(file) = Identity::at(file) else { return Ok(()) };
        let line = format!("{}\n", as_text(file).display());
        File::options()
            .append(true)
            .create(true)
            .open(self.folder.join(MADE))?
            .write_all(line.as_bytes())
    }

    /// Whether someone else has put a file into this folder while it was lent.
    fn holds_foreign_file(&self, entry: &Path) -> bool {
        let made = fs::read_to_string(self.folder.join(MADE)).unwrap_or_default();
        let made: HashSet<_> = made.lines().map(Path::new).collect();
        let lent_at = self.marker(entry).symlink_metadata().and_then(|it| it.modified()).ok();
        let mut pending = Vec::from_iter((!entry.is_symlink()).then(|| entry.to_owned()));
        while let Some(folder) = pending.pop() {
            for inside in folder.read_dir().into_iter().flatten().flatten() {
                let Ok(file) = inside.metadata() else { continue };
                let is_new = file.is_file() && file.created().ok() > lent_at;
                if is_new && !made.contains(&*as_text(Identity::of(&file))) {
                    return true;
                }
                pending.extend(file.is_dir().then(|| inside.path()));
            }
        }
        false
    }

    pub(crate) fn take_back(&self) {
        if !self.has_no_links() {
            return;
        }
        for entry in self.marked(SHM).filter(|entry| self.has_lent(entry)) {
            fs::remove_file(&entry).unwrap_or_else(|_| remove_tree(&entry));
        }
        for entry in self.marked(TMP) {
            let own = self.slash_tmp().join(entry.file_name().unwrap_or_default());
            let stays = !self.has_lent(&entry) || self.holds_foreign_file(&entry);
            if stays || move_entry(&entry, &own, RenameFlags::empty()).is_ok() {
                let _ = fs::remove_file(self.marker(&entry));
            }
        }
    }

    fn marked(&self, shared: &'static str) -> impl Iterator<Item = PathBuf> {
        let markers = self.markers(shared.as_ref()).read_dir().into_iter().flatten().flatten();
        markers.map(move |marker| Path::new(shared).join(marker.file_name()))
    }

    fn mark(&self, entry: &Path, file: Identity) -> io::Result<()> {
        let _ = fs::remove_file(self.marker(entry));
        fs::create_dir_all(self.markers(entry))?;
        std::os::unix::fs::symlink(as_text(file), self.marker(entry))
    }

    fn marker(&self, entry: &Path) -> PathBuf {
        self.markers(entry).join(entry.file_name().unwrap_or_default())
    }

    fn markers(&self, path: &Path) -> PathBuf {
        self.folder.join(if path.starts_with(SHM) { IN_SHM } else { LENT })
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if self.lock.unlock().is_ok() && self.lock.try_lock().is_ok() {
            self.hold.temporary.take_back();
            let _ = self.lock.unlock();
        }
    }
}

/// A folder can move only while its owner may write it.
fn move_entry(from: &Path, to: &Path, flags: RenameFlags) -> io::Result<()> {
    let mode = from.symlink_metadata().map(|it| it.is_dir().then(|| it.permissions().mode()))?;
    let shut = mode.filter(|mode| mode & 0o200 == 0);
    let set = |path, mode| _ = fs::set_permissions(path, Permissions::from_mode(mode));
    shut.iter().for_each(|mode| set(from, mode | 0o200));
    let moved = renameat_with(CWD, from, CWD, to, flags);
    shut.iter().for_each(|mode| set(if moved.is_ok() { to } else { from }, *mode));
    Ok(moved?)
}

fn as_text(file: Identity) -> PathBuf {
    serde_json::to_string(&file).unwrap_or_default().into()
}
