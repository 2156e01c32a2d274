//! Carries out a plan, in an order in which each step finds its place ready.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::path::Path;

use super::net::{Change, Key, Net};
use super::replay::NodeId;
use super::steps::{Steps, changed_meanwhile, find, temporary_name};
use super::{Contents, Plan};
use crate::state::{Permissions, State};
use crate::{Coverage, Spot};

const OWNER_RIGHTS: u32 = 0o700;

struct Restorer<'a> {
    net: Net,
    steps: Steps<'a>,
}

/// After a failure, what was done is in the log, and planning again gives the rest.
pub(crate) fn restore(
    plan: Plan,
    contents: &Contents,
    coverage: &Coverage,
    undo: u32,
) -> io::Result<()> {
    let mut restorer = Restorer { net: plan.net, steps: Steps::new(contents, undo) };
    let restored = restorer.run(coverage);
    restored.and(restorer.steps.settle())
}

impl<'a> Restorer<'a> {
    fn run(&mut self, coverage: &Coverage) -> io::Result<()> {
        self.unlock_folders()?;
        for key in self.keys(|change| change.removes() && !change.is.is_folder()) {
            self.step(&key, Steps::remove)?;
        }
        self.rewrite_shared_files()?;
        let waiting = self.move_back_or_aside()?;
        for key in self.keys(Change::removes).iter().rev() {
            self.step(key, Steps::remove)?;
        }

        let files = self.net.changes.values().filter_map(|change| change.was.file());
        let shared = files.filter(|it| it.is_shared).map(|it| it.stamp.inode).collect();
        self.steps.expect_shared(shared, coverage);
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
                true => self.step(&key, Steps::put)?,
                false => self.relocate(key.anchor, self.net.moves[&key.anchor].was_at.clone())?,
            }
        }

        let mut folders = self.keys(|it| it.was.is_folder() && !it.was.looks_like(&it.is));
        folders.sort_by_cached_key(|key| std::cmp::Reverse(self.net.path_now(key)));
        folders.iter().try_for_each(|key| self.step(key, Steps::set_mode))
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
                self.step(&key, |steps, spot, _| {
                    steps.set_mode(spot, &State::Folder { permissions, inode })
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
            self.step(&keys[0], |steps, spot, was| steps.rewrite(spot, &others, was))?;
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
            self.steps.rename(&find(&from)?, &find(&to)?)?;
            self.steps.settle()
        };
        attempt().map_err(|error| failure(&from, &error))?;
        self.net.anchors.insert(id, target);
        Ok(())
    }

    /// Does `act` with the place and its old state, if it is still as planned.
    fn step(
        &mut self,
        key: &Key,
        act: impl FnOnce(&mut Steps<'a>, &Spot, &State) -> io::Result<()>,
    ) -> io::Result<()> {
        let path = self.net.path_now(key);
        let attempt = || {
            let (spot, Change { was, is, .. }) = (find(&path)?, &self.net.changes[key]);
            if !spot.state()?.looks_like(is) {
                return Err(changed_meanwhile());
            }
            act(&mut self.steps, &spot, was)?;
            self.steps.settle()?;
            let now = State::at(&path)?;
            self.net.changes.entry(key.clone()).and_modify(|change| change.is = now);
            Ok(())
        };
        attempt().map_err(|error| failure(&path, &error))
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

fn failure(path: &Path, error: &io::Error) -> io::Error {
    io::Error::other(format!("{}: {error}", path.display()))
}
