//! Plays a log's records on a tree that has a node for each thing that they touch, so that a node
//! knows where and how its thing was at first, and is at last.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::Contents;
use crate::record::{Intent, Line, Record, Rename, Switch};
use crate::state::{Digest, FileState, State};

pub(super) type NodeId = usize;
pub(super) const ROOT: NodeId = 0;

/// A folder's node, and a name in it.
pub(super) type Slot = (NodeId, OsString);

#[derive(Default)]
pub(super) struct Node {
    pub was_at: Slot,
    pub is_at: Slot,
    /// Both are none for a folder that records only lead through.
    pub was: Option<State>,
    pub is: Option<State>,
    pub is_uncertain: bool,
    /// Someone else changed it between two touches, so `was` is their version.
    pub is_rebased: bool,
    pub is_generated: bool,
    children: HashMap<OsString, NodeId>,
    unsettled: Option<Unsettled>,
}

struct Unsettled {
    undo: Option<u32>,
    intent: Option<Intent>,
}

#[derive(Default)]
pub(crate) struct Replay {
    pub(super) nodes: Vec<Node>,
    pub(super) switches: Vec<Switch>,
    pub(super) gaps: Vec<String>,
    pub(super) notes: Vec<(PathBuf, String)>,
    /// Renames whose outcome is not in the log yet.
    moving: Vec<(Option<u32>, Rename)>,
    /// The names of each file that has had several, by its inode.
    names: HashMap<u64, Vec<NodeId>>,
}

impl Replay {
    pub fn of(lines: impl IntoIterator<Item = Line>, contents: &Contents) -> Self {
        let mut replay = Self { nodes: vec![Node::default()], ..Self::default() };
        for Line { undo, records } in lines {
            records.into_iter().for_each(|record| replay.play(record, undo, contents));
        }
        replay
    }

    pub fn has_loose_ends(&self) -> bool {
        !self.moving.is_empty() || self.nodes.iter().any(|node| node.unsettled.is_some())
    }

    /// Settles from the disk what a killed or a running recorder has not, and returns those records.
    pub fn tie_loose_ends(&mut self, contents: &Contents) -> Vec<(Option<u32>, Record)> {
        let mut tied = Vec::new();
        for (undo, rename) in self.moving.clone() {
            let record = Record::Moved { has_happened: rename.has_happened(), rename };
            self.play(record.clone(), undo, contents);
            tied.push((undo, record));
        }
        for id in 0..self.nodes.len() {
            let Some(Unsettled { undo, intent }) = self.nodes[id].unsettled.take() else {
                continue;
            };
            let (path, before) = (self.path(id), self.nodes[id].is.clone().unwrap_or_default());
            let Ok(now) = contents.look(&path, [&before; 2]) else {
                // Like nothing that it was, so the plan meets it and names it. The log stays as it is.
                self.nodes[id].is = Some(State::Special);
                continue;
            };
            let is_intended = match intent {
                Some(Intent::Content(digest)) => Digest::at(&path) == Some(digest),
                Some(Intent::Like(link @ State::Link(_))) => link == now,
                Some(Intent::Like(state)) => state.is_of_kind(&now),
                Some(Intent::Scratch) => true,
                None => false,
            };
            let is_uncertain = !is_intended && !contents.are_alike(&before, &now);
            let record = Record::Settle { path, after: now, is_uncertain };
            self.play(record.clone(), undo, contents);
            tied.push((undo, record));
        }
        tied
    }

    /// Whether the turn has made a folder above this path.
    pub(super) fn lies_in_new_folder(&self, path: &Path) -> bool {
        let mut above = path.ancestors().skip(1).filter_map(|folder| self.find(folder));
        above.any(|id| self.nodes[id].was == Some(State::Absent))
    }

    pub(super) fn path(&self, mut id: NodeId) -> PathBuf {
        let mut names = Vec::new();
        while id != ROOT {
            names.push(self.nodes[id].is_at.1.as_os_str());
            id = self.nodes[id].is_at.0;
        }
        Path::new("/").iter().chain(names.into_iter().rev()).collect()
    }

    fn play(&mut self, record: Record, undo: Option<u32>, contents: &Contents) {
        match record {
            Record::Touch { path, before, intent } => {
                self.touch(&path, before, Unsettled { undo, intent }, contents);
            }
            Record::Settle { path, after, is_uncertain } => {
                if let Some(id) = self.find(&path).filter(|id| self.nodes[*id].is.is_some()) {
                    self.settle(id, after, is_uncertain);
                }
            }
            Record::Moving(rename) => self.moving.push((undo, rename)),
            Record::Moved { rename, has_happened } => {
                let was_open = self.moving.extract_if(.., |(_, it)| *it == rename).count() > 0;
                if was_open && has_happened {
                    let Rename { from, to, state } = rename;
                    let id = self.touch(&from, state, Unsettled { undo, intent: None }, contents);
                    self.move_to(id, &to);
                }
            }
            Record::Generated(folder) => {
                let id = self.reach(&folder);
                self.nodes[id].is_generated = true;
            }
            Record::Switch(switch) => self.switches.push(switch),
            Record::Gap(why) => self.gaps.push(why),
            Record::GapClosed(why) => {
                self.gaps.iter().position(|gap| *gap == why).map(|at| self.gaps.remove(at));
            }
            Record::Note { path, text } => self.notes.push((path, text)),
        }
    }

    fn touch(
        &mut self,
        path: &Path,
        before: State,
        unsettled: Unsettled,
        contents: &Contents,
    ) -> NodeId {
        let id = self.reach(path);
        let by_another_name = before.file().and_then(|file| self.first_state_of(file));
        let node = &mut self.nodes[id];
        match (&mut node.was, &node.is) {
            (Some(State::Absent), _) if before.is_absent() => {}
            (Some(State::Absent), Some(State::Folder { .. })) if before.is_folder() => {}
            (Some(first), Some(last))
                if node.unsettled.is_none() && !contents.are_alike(last, &before) =>
            {
                match (first, last.file().zip(before.file())) {
                    // Only its mode is theirs.
                    (State::File(first), Some((last, now)))
                        if contents.hold_the_same(last, now) =>
                    {
                        first.permissions = now.permissions;
                        first.adopt_content_of(now);
                    }
                    (first, _) => (*first, node.is_rebased) = (before.clone(), true),
                }
            }
            (Some(State::File(first)), Some(State::File(_))) => {
                before.file().into_iter().for_each(|now| first.adopt_content_of(now))
            }
            (Some(_), _) => {}
            (None, _) => {
                node.was = Some(by_another_name.map_or_else(|| before.clone(), State::File))
            }
        }
        self.note_name(id, &before);
        (self.nodes[id].is, self.nodes[id].unsettled) = (Some(before), Some(unsettled));
        id
    }

    fn settle(&mut self, id: NodeId, after: State, is_uncertain: bool) {
        let before = self.nodes[id].is.as_ref().and_then(State::file).map(|file| file.stamp);
        // A write through one name has changed the others.
        for other in
            after.file().and_then(|file| self.names.get(&file.stamp.inode)).into_iter().flatten()
        {
            let is = &mut self.nodes[*other].is;
            if is.as_ref().and_then(State::file).is_some_and(|file| {
                Some(file.stamp) == before && after.is_same_object(&State::File(*file))
            }) {
                *is = Some(after.clone());
            }
        }
        self.note_name(id, &after);
        let node = &mut self.nodes[id];
        (node.is, node.unsettled) = (Some(after), None);
        node.is_uncertain |= is_uncertain;
    }

    fn note_name(&mut self, id: NodeId, state: &State) {
        if let Some(file) = state.file().filter(|file| file.is_shared) {
            let names = self.names.entry(file.stamp.inode).or_default();
            names.extend(Some(id).filter(|id| !names.contains(id)));
        }
    }

    /// How a file was before the turn changed it through another of its names.
    fn first_state_of(&self, file: &FileState) -> Option<FileState> {
        self.names.get(&file.stamp.inode)?.iter().find_map(|id| {
            let node = &self.nodes[*id];
            let (first, last) = (node.was.as_ref()?.file()?, node.is.as_ref()?.file()?);
            let is_this_file = first.stamp.inode == file.stamp.inode
                && (node.unsettled.is_some() || last.stamp == file.stamp);
            let content =
                if first.stamp == file.stamp && first.kept.is_none() { file } else { first };
            is_this_file.then_some(FileState {
                permissions: first.permissions,
                is_shared: true,
                ..*content
            })
        })
    }

    fn move_to(&mut self, id: NodeId, to: &Path) {
        let displaced = self.reach(to);
        if displaced == ROOT || id == ROOT || to.starts_with(self.path(id)) {
            return;
        }
        let (folder, name) = self.nodes[id].is_at.clone();
        self.nodes[folder].children.remove(&name);
        let (folder, name) = self.nodes[displaced].is_at.clone();
        self.nodes[folder].children.insert(name.clone(), id);
        self.nodes[id].is_at = (folder, name);

        let mut gone = vec![displaced];
        while let Some(id) = gone.pop() {
            let node = &mut self.nodes[id];
            (node.is, node.unsettled) = (node.is.as_ref().map(|_| State::Absent), None);
            gone.extend(node.children.values());
        }
    }

    fn find(&self, path: &Path) -> Option<NodeId> {
        path.iter().skip(1).try_fold(ROOT, |id, name| self.nodes[id].children.get(name).copied())
    }

    /// Finds a path's node, or adds it. Whatever a record leads through is a folder.
    fn reach(&mut self, path: &Path) -> NodeId {
        path.iter().skip(1).fold(ROOT, |folder, name| {
            let next = self.nodes.len();
            let node = &mut self.nodes[folder];
            if node.unsettled.is_none() && node.is.as_ref().is_some_and(|last| !last.is_folder()) {
                (node.was, node.is, node.is_rebased) = (None, None, true);
            }
            if let Some(known) = node.children.get(name) {
                return *known;
            }
            node.children.insert(name.into(), next);
            let slot = (folder, name.to_owned());
            self.nodes.push(Node { was_at: slot.clone(), is_at: slot, ..Node::default() });
            next
        })
    }
}
