//! Carries out a plan. Each step is one atomic change, and is recorded just before it is made.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs::File;
use std::io::{self, Seek};
use std::os::unix::fs::{PermissionsExt, fchown};
use std::path::{Path, PathBuf};

use rustix::fs::{AtFlags, Mode, OFlags};

use super::hard_links::find_names;
use super::net::{Change, Key, Net};
use super::replay::NodeId;
use super::{Contents, Plan};
use crate::record::Intent;
use crate::recording::Writer;
use crate::state::{Digest, FileState, Permissions, State};
use crate::{Coverage, Effect, Recorder, Spot, copy_extended_attributes};

const OWNER_RIGHTS: u32 = 0o700;

struct Restorer<'a> {
    net: Net,
    contents: &'a Contents,
    recorder: Recorder,
    /// For each inode that had several names, a path that has it or has taken its place.
    names: HashMap<u64, PathBuf>,
}

/// After a failure, what was done is in the log, and planning again gives the rest.
pub(crate) fn restore(
    plan: Plan,
    contents: &Contents,
    coverage: &Coverage,
    undo: u32,
) -> io::Result<()> {
    // All that this replaces is kept, however large, so that it can be redone.
    let log = contents.log().unlimited();
    let recorder =
        Recorder::writing(Writer::new(log, Some(undo)), coverage.clone()).without_diffs();
    let mut restorer = Restorer { net: plan.net, contents, recorder, names: HashMap::new() };
    let restored = restorer.run(coverage);
    restored.and(restorer.settle())
}

impl Restorer<'_> {
    fn run(&mut self, coverage: &Coverage) -> io::Result<()> {
        self.unlock_folders()?;
        for key in self.keys(|change| change.removes() && !change.is.is_folder()) {
            self.step(&key, Self::remove)?;
        }
        self.rewrite_shared_files()?;
        let waiting = self.move_back_or_aside()?;
        for key in self.keys(Change::removes).iter().rev() {
            self.step(key, Self::remove)?;
        }

        let files = self.net.changes.values().filter_map(|change| change.was.file());
        let shared: HashSet<_> = files.filter(|it| it.is_shared).map(|it| it.stamp.inode).collect();
        self.names = find_names(coverage, &shared);
        // Folders come before what they hold, and a file is moved before it is rewritten.
        let moves = waiting.into_iter().map(|id| (Key::of_anchor(id), false));
        let puts = self
            .keys(|it| !it.was.is_absent() && !it.is.is_folder())
            .into_iter()
            .map(|key| (key, true));
        let mut steps = Vec::from_iter(moves.chain(puts));
        steps.sort_by_cached_key(|(key, is_put)| (self.net.path_then(key), *is_put));
        for (key, is_put) in steps {
            match is_put {
                true => self.step(&key, |this, spot, was| this.put(spot, was, &shared))?,
                false => self.relocate(key.anchor, self.net.moves[&key.anchor].was_at.clone())?,
            }
        }

        let mut folders = self.keys(|it| it.was.is_folder() && !it.was.looks_like(&it.is));
        folders.sort_by_cached_key(|key| std::cmp::Reverse(self.net.path_now(key)));
        folders.iter().try_for_each(|key| self.step(key, Self::set_mode))
    }

    /// Gives their owner the right to change the folders that steps happen in, until the last step.
    fn unlock_folders(&mut self) -> io::Result<()> {
        let net = &self.net;
        let moved = net.moves.iter().flat_map(|(id, it)| {
            [net.anchors[id].parent(), it.was_at.parent(), Some(Key::of_anchor(*id))]
        });
        let changed =
            net.changes.iter().filter(|(_, it)| !(it.was.is_folder() && it.is.is_folder()));
        let holding = |key: &Key| key.parent().or_else(|| net.anchors.get(&key.anchor)?.parent());
        let folders: HashSet<_> =
            moved.chain(changed.map(|(key, _)| holding(key))).flatten().collect();
        let by_path: BTreeMap<_, _> =
            folders.into_iter().map(|key| ((net.path_now(&key), key.anchor), key)).collect();
        for ((path, _), key) in by_path {
            let now @ State::Folder { permissions, inode } = State::at(&path)? else { continue };
            let is_ours = self.net.changes.get(&key).is_none_or(|change| change.is.is_folder());
            if permissions.mode & OWNER_RIGHTS != OWNER_RIGHTS && is_ours {
                let unchanged =
                    || Change { was: now.clone(), is: now.clone(), ..Change::default() };
                self.net.changes.entry(key.clone()).or_insert_with(unchanged);
                let permissions =
                    Permissions { mode: permissions.mode | OWNER_RIGHTS, ..permissions };
                self.step(&key, |this, spot, _| {
                    this.set_mode(spot, &State::Folder { permissions, inode })
                })?;
            }
        }
        Ok(())
    }

    /// A file that was written in place is restored in place, where a new one would part it from its
    /// other names.
    fn rewrite_shared_files(&mut self) -> io::Result<()> {
        let mut by_inode = BTreeMap::<u64, Vec<Key>>::new();
        for (key, change) in &self.net.changes {
            if let Some((was, is)) = change.was.file().zip(change.is.file())
                && was.stamp.inode == is.stamp.inode
                && (was.is_shared || is.is_shared)
            {
                by_inode.entry(was.stamp.inode).or_default().push(key.clone());
            }
        }
        for keys in by_inode.into_values() {
            let others = Vec::from_iter(keys[1..].iter().map(|key| self.net.path_now(key)));
            self.step(&keys[0], |this, spot, was| this.rewrite(spot, &others, was))?;
            keys.iter().for_each(|key| drop(self.net.changes.remove(key)));
        }
        Ok(())
    }

    /// Returns the moves whose place is not ready. Each of those waits under a temporary name.
    fn move_back_or_aside(&mut self) -> io::Result<Vec<NodeId>> {
        let mut waiting = Vec::new();
        for id in Vec::from_iter(self.net.moves.keys().copied()) {
            let (net, was_at) = (&self.net, self.net.moves[&id].was_at.clone());
            let (from, to) = (net.path_now(&Key::of_anchor(id)), net.path_now(&was_at));
            let lacks_folder =
                was_at.ancestors().any(|key| net.changes.get(&key).is_some_and(Change::places));
            let target = if !lacks_folder && !to.starts_with(from) && State::at(&to)?.is_absent() {
                was_at
            } else {
                waiting.push(id);
                let stays = |key: &Key| !net.changes.get(key).is_some_and(Change::removes);
                let folder = net.anchors[&id].ancestors().skip(1).find(stays);
                folder.ok_or(io::ErrorKind::NotFound)?.join(temporary_name())
            };
            self.relocate(id, target)?;
        }
        Ok(waiting)
    }

    fn relocate(&mut self, id: NodeId, target: Key) -> io::Result<()> {
        let (from, to) = (self.net.path_now(&Key::of_anchor(id)), self.net.path_now(&target));
        let mut attempt = || {
            let (from, to) = (find(&from)?, find(&to)?);
            if !to.state()?.is_absent() {
                return Err(changed_meanwhile());
            }
            let pending = self.recorder.try_move(&from, &to)?;
            let moved = rustix::fs::renameat(&from.folder, from.name(), &to.folder, to.name());
            pending
                .into_iter()
                .for_each(|pending| self.recorder.after_move(pending, moved.is_ok()));
            moved?;
            self.settle()
        };
        attempt().map_err(|error| failure(&from, &error))?;
        self.net.anchors.insert(id, target);
        Ok(())
    }

    /// Does `act` with the place and its old state, if it is still as planned.
    fn step(
        &mut self,
        key: &Key,
        act: impl FnOnce(&mut Self, &Spot, &State) -> io::Result<()>,
    ) -> io::Result<()> {
        let path = self.net.path_now(key);
        let attempt = || {
            let (spot, Change { was, is, .. }) = (find(&path)?, &self.net.changes[key]);
            if !spot.state()?.looks_like(is) {
                return Err(changed_meanwhile());
            }
            act(self, &spot, &was.clone())?;
            self.settle()?;
            let now = State::at(&path)?;
            self.net.changes.entry(key.clone()).and_modify(|change| change.is = now);
            Ok(())
        };
        attempt().map_err(|error| failure(&path, &error))
    }

    fn remove(&mut self, spot: &Spot, _: &State) -> io::Result<()> {
        self.recorder.touch(spot, Effect::Remove, Some(Intent::Like(State::Absent)))?;
        let flags = if spot.is_folder() { AtFlags::REMOVEDIR } else { AtFlags::empty() };
        Ok(rustix::fs::unlinkat(&spot.folder, spot.name(), flags)?)
    }

    fn put(&mut self, spot: &Spot, was: &State, shared: &HashSet<u64>) -> io::Result<()> {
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
        } else if let Some(file) = was.file().filter(|file| shared.contains(&file.stamp.inode)) {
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

    fn rewrite(&mut self, spot: &Spot, other_names: &[PathBuf], was: &State) -> io::Result<()> {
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

    fn holds_already(&self, spot: &Spot, was: &State) -> io::Result<bool> {
        let now = self.contents.look(spot.path(), [was; 2])?;
        Ok(was
            .file()
            .zip(now.file())
            .is_some_and(|(was, now)| self.contents.hold_the_same(was, now)))
    }

    fn set_mode(&mut self, spot: &Spot, like: &State) -> io::Result<()> {
        let (State::Folder { permissions, .. } | State::File(FileState { permissions, .. })) = like
        else {
            return Ok(());
        };
        self.recorder.touch(spot, Effect::Permissions, Some(Intent::Like(like.clone())))?;
        chmod(spot, permissions.mode)
    }

    fn settle(&mut self) -> io::Result<()> {
        self.recorder.settle_all()
    }

    fn keys(&self, is_wanted: impl Fn(&Change) -> bool) -> Vec<Key> {
        self.net
            .changes
            .iter()
            .filter(|(_, it)| is_wanted(it))
            .map(|(key, _)| key.clone())
            .collect()
    }
}

fn find(path: &Path) -> io::Result<Spot> {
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

fn temporary_name() -> String {
    format!(".sideroom-undo-{:016x}", fastrand::u64(..))
}

fn changed_meanwhile() -> io::Error {
    io::Error::other("something else changed it just now")
}

fn failure(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("{}: {error}", path.display()))
}
