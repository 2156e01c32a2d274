//! The single changes that an undo is made of. Each is recorded just before it is made, and but for a
//! rewrite in place, each is atomic.

use std::collections::{HashMap, HashSet};
use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};

use super::Contents;
use super::hard_links::find_names;
use crate::record::Intent;
use crate::recording::Writer;
use crate::state::{Digest, FileState, Permissions, State};
use crate::{Coverage, Effect, Recorder, Spot, copy_extended_attributes};

pub(super) struct Steps<'a> {
    contents: &'a Contents,
    recorder: Recorder,
    /// The inodes of the files to restore that had several names.
    shared: HashSet<u64>,
    /// For each of those, a path that has it or has taken its place.
    names: HashMap<u64, PathBuf>,
}

impl<'a> Steps<'a> {
    pub fn new(contents: &'a Contents, undo: u32) -> Self {
        // All that this replaces is kept, however large, so that it can be redone.
        let writer = Writer::new(contents.log().unlimited(), Some(undo));
        let recorder = Recorder::writing(writer, Coverage::default()).without_diffs();
        Self { contents, recorder, shared: HashSet::new(), names: HashMap::new() }
    }

    pub fn expect_shared(&mut self, inodes: HashSet<u64>, coverage: &Coverage) {
        (self.names, self.shared) = (find_names(coverage, &inodes), inodes);
    }

    pub fn remove(&mut self, spot: &Spot, _: &State) -> io::Result<()> {
        self.recorder.touch(spot, Effect::Remove, Some(Intent::Like(State::Absent)))?;
        let flags = if spot.is_folder() { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(rustix::fs::unlinkat(&spot.folder, spot.name(), flags)?)
    }

    pub fn put(&mut self, spot: &Spot, was: &State) -> io::Result<()> {
        if let State::Folder { permissions, .. } = was {
            self.recorder.touch(spot, Effect::CreateFolder, Some(Intent::Like(was.clone())))?;
            rustix::fs::mkdirat(&spot.folder, spot.name(), Mode::RWXU)?;
            give_to_owner(&spot.open(OFlags::RDONLY)?, permissions);
            return Ok(());
        }
        if self.holds_already(spot, was)? {
            return self.set_mode(spot, was);
        }
        let scratch = find(&spot.path().with_file_name(temporary_name()))?;
        self.recorder.touch(&scratch, Effect::Create, Some(Intent::Scratch))?;
        let replaced = self.fill(&scratch, spot, was).and_then(|intent| {
            self.recorder.touch(spot, Effect::Replace, Some(intent))?;
            Ok(rustix::fs::renameat(&scratch.folder, scratch.name(), &spot.folder, spot.name())?)
        });
        if replaced.is_err() {
            let _ = rustix::fs::unlinkat(&scratch.folder, scratch.name(), AtFlags::empty());
        } else if let Some(file) = was.file().filter(|file| self.shared.contains(&file.stamp.inode))
        {
            self.names.insert(file.stamp.inode, spot.path().into());
        }
        replaced
    }

    /// Makes at `scratch` what is to take the place of `spot`.
    fn fill(&self, scratch: &Spot, spot: &Spot, was: &State) -> io::Result<Intent> {
        let file = match was {
            State::File(file) => file,
            State::Link(target) => {
                rustix::fs::symlinkat(target, &scratch.folder, scratch.name())?;
                return Ok(Intent::Like(was.clone()));
            }
            _ => return Err(io::ErrorKind::Unsupported.into()),
        };
        if let Some(digest) = self.link_to_other_name(scratch, file) {
            return Ok(Intent::Content(digest));
        }
        let mut fresh = scratch.open(OFlags::RDWR | OFlags::CREATE | OFlags::EXCL)?;
        io::copy(&mut self.contents.log().content(file)?, &mut fresh)?;
        fresh.rewind()?;
        let digest = Digest::of_reader(&fresh)?;
        if file.digest.is_some_and(|kept| kept != digest) {
            return Err(io::Error::other("the journal's copy of it is damaged"));
        }
        give_to_owner(&fresh, &file.permissions);
        if let Some(Ok(replaced)) = spot.is_file().then(|| spot.open(OFlags::RDONLY)) {
            copy_extended_attributes(&replaced, &fresh);
        }
        fresh.set_permissions(PermissionsExt::from_mode(file.permissions.mode))?;
        Ok(Intent::Content(digest))
    }

    fn link_to_other_name(&self, scratch: &Spot, file: &FileState) -> Option<Digest> {
        let other = find(self.names.get(&file.stamp.inode)?).ok()?;
        let digest =
            Digest::in_spot(&other).filter(|it| Some(*it) == self.contents.digest(file))?;
        other.state().ok()?.file().filter(|it| it.permissions.mode == file.permissions.mode)?;
        let linked = rustix::fs::linkat(
            &other.folder,
            other.name(),
            &scratch.folder,
            scratch.name(),
            AtFlags::empty(),
        );
        linked.ok().map(|()| digest)
    }

    pub fn rewrite(&mut self, spot: &Spot, other_names: &[PathBuf], was: &State) -> io::Result<()> {
        let Some(file) = was.file() else { return Ok(()) };
        for name in other_names.iter().map(PathBuf::as_path).chain([spot.path()]) {
            self.recorder.touch(
                &find(name)?,
                Effect::Rewrite,
                self.contents.digest(file).map(Intent::Content),
            )?;
        }
        if !self.holds_already(spot, was)? {
            chmod(spot, file.permissions.mode | 0o200)?;
            let mut content = self.contents.log().content(file)?;
            io::copy(&mut content, &mut spot.open(OFlags::WRONLY | OFlags::TRUNC)?)?;
        }
        chmod(spot, file.permissions.mode)
    }

    pub fn rename(&mut self, from: &Spot, to: &Spot) -> io::Result<()> {
        if !to.state()?.is_absent() {
            return Err(changed_meanwhile());
        }
        let pending = self.recorder.try_move(from, to)?;
        let moved = rustix::fs::renameat(&from.folder, from.name(), &to.folder, to.name());
        pending.into_iter().for_each(|pending| self.recorder.after_move(pending, moved.is_ok()));
        Ok(moved?)
    }

    fn holds_already(&self, spot: &Spot, was: &State) -> io::Result<bool> {
        let now = self.contents.look(spot.path(), [was; 2])?;
        Ok(was
            .file()
            .zip(now.file())
            .is_some_and(|(was, now)| self.contents.hold_the_same(was, now)))
    }

    pub fn set_mode(&mut self, spot: &Spot, like: &State) -> io::Result<()> {
        let (State::Folder { permissions, .. } | State::File(FileState { permissions, .. })) = like
        else {
            return Ok(());
        };
        self.recorder.touch(spot, Effect::Permissions, Some(Intent::Like(like.clone())))?;
        chmod(spot, permissions.mode)
    }

    pub fn settle(&mut self) -> io::Result<()> {
        self.recorder.settle_all()
    }
}

pub(super) fn find(path: &Path) -> io::Result<Spot> {
    Spot::find(path)?.ok_or_else(changed_meanwhile)
}

/// Through a handle where it can be opened, since a name could have become a link by now.
fn chmod(spot: &Spot, mode: u32) -> io::Result<()> {
    match spot.open(OFlags::RDONLY) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => Ok(rustix::fs::chmodat(
            &spot.folder,
            spot.name(),
            Mode::from_raw_mode(mode as _),
            AtFlags::empty(),
        )?),
        opened => opened?.set_permissions(PermissionsExt::from_mode(mode)),
    }
}

/// Only the superuser can give a file away, so a failure is not the undo's.
fn give_to_owner(file: &File, permissions: &Permissions) {
    let _ = fchown(file, Some(permissions.user), Some(permissions.group));
}

pub(super) fn temporary_name() -> String {
    format!(".sideroom-undo-{:016x}", fastrand::u64(..))
}

pub(super) fn changed_meanwhile() -> io::Error {
    io::Error::other("something else changed it just now")
}
