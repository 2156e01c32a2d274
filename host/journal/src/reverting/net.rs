//! The net effect of a replayed log: what has moved, and what differs at each place.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use sideroom_api::Remark;

use super::Contents;
use super::replay::{Node, NodeId, ROOT, Replay, Slot};
use crate::coverage::marker_in;
use crate::record::Switch;
use crate::state::State;

const REBASED: &str =
    "was changed by someone else during the turn, and goes back only as far as their version";

/// Names a place in a way that no move changes: by its path from the nearest thing above it, or at it,
/// that has moved, or else from the root.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Key {
    pub anchor: NodeId,
    pub path: PathBuf,
}

#[derive(Default)]
pub(super) struct Change {
    pub was: State,
    pub is: State,
    pub is_uncertain: bool,
    /// Why it cannot be taken back.
    pub obstacle: Option<String>,
}

pub(super) struct Move {
    pub was_at: Key,
    pub state: State,
    pub obstacle: Option<String>,
}

pub(super) struct Net {
    pub changes: BTreeMap<Key, Change>,
    /// Those that are to be taken back.
    pub moves: BTreeMap<NodeId, Move>,
    /// Where each anchor is now.
    pub anchors: HashMap<NodeId, Key>,
    pub switches: Vec<Switch>,
    pub gaps: Vec<String>,
    /// Some path cannot be looked at.
    pub has_unseen: bool,
    pub left_alone: BTreeSet<Remark>,
}

impl Key {
    pub fn of_anchor(anchor: NodeId) -> Self {
        Self { anchor, path: PathBuf::new() }
    }

    pub fn join(&self, name: impl AsRef<Path>) -> Self {
        Self { anchor: self.anchor, path: self.path.join(name) }
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self { anchor: self.anchor, path: self.path.parent()?.into() })
    }

    /// Itself first, and its anchor last.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(Some(self.clone()), Self::parent)
    }

    pub fn is_within(&self, folder: &Self) -> bool {
        self.anchor == folder.anchor && self.path.starts_with(&folder.path)
    }
}

impl Change {
    /// Whether something is to be put where now there is nothing, or a thing of the other sort.
    pub fn places(&self) -> bool {
        !self.was.is_absent()
            && (self.is.is_absent() || self.was.is_folder() != self.is.is_folder())
    }

    pub fn removes(&self) -> bool {
        !self.is.is_absent()
            && (self.was.is_absent() || self.was.is_folder() != self.is.is_folder())
    }
}

impl Net {
    pub fn of(replay: Replay, contents: &Contents) -> Self {
        let keys = Keys::of(&replay.nodes);
        let (mut changes, mut left_alone) = (BTreeMap::<Key, Change>::new(), BTreeSet::new());
        for (id, node) in replay.nodes.iter().enumerate().skip(1) {
            if node.is_generated {
                left_alone.insert(about_generated(replay.path(id)));
            } else if node.is_rebased {
                left_alone.insert(Remark::about(replay.path(id), REBASED));
            }
            if is_in_new_generated_folder(&replay.nodes, id) {
                continue;
            }
            // A later node has the place's original only if someone else had put that there.
            if let Some(was) = node.was.clone().filter(|state| !state.is_absent()) {
                let change = changes.entry(keys.key(id, was_slot)).or_default();
                (change.was, change.is_uncertain) = (was, change.is_uncertain | node.is_uncertain);
            }
            if let Some(is) = node.is.clone().filter(|state| !state.is_absent()) {
                let change = changes.entry(keys.key(id, is_slot)).or_default();
                (change.is, change.is_uncertain) = (is, change.is_uncertain | node.is_uncertain);
            }
        }
        // A moved file stays listed, so that it is checked for later edits. So does one that was written
        // to and not hashed, since a copy can keep both the size and the time.
        changes.retain(|key, change| {
            let is_moved_file = key.path.as_os_str().is_empty() && change.is.file().is_some();
            let is_unread = change
                .was
                .file()
                .zip(change.is.file())
                .is_some_and(|(was, is)| was.kept.is_some() && !is.has_known_content());
            is_moved_file || is_unread || !contents.are_alike(&change.was, &change.is)
        });

        let (mut moves, mut anchors) = (BTreeMap::new(), HashMap::new());
        for &id in &keys.anchors {
            let state = replay.nodes[id].is.clone().unwrap_or_default();
            moves.insert(id, Move { was_at: keys.slot_key(id, was_slot), state, obstacle: None });
            anchors.insert(id, keys.slot_key(id, is_slot));
        }
        let in_old_repository = |switch: &&Switch| !replay.lies_in_new_folder(&switch.head);
        let switches = replay.switches.iter().filter(in_old_repository).cloned().collect();
        left_alone.extend(replay.notes.into_iter().map(|(path, text)| Remark::about(path, text)));
        Self { changes, moves, anchors, switches, gaps: replay.gaps, has_unseen: false, left_alone }
    }

    pub fn path_now(&self, key: &Key) -> PathBuf {
        self.resolve(key, |anchor| self.anchors.get(&anchor))
    }

    /// Once the moves have been taken back.
    pub fn path_then(&self, key: &Key) -> PathBuf {
        self.resolve(key, |anchor| self.place_then(anchor))
    }

    pub fn place_then(&self, anchor: NodeId) -> Option<&Key> {
        self.moves.get(&anchor).map(|moved| &moved.was_at).or(self.anchors.get(&anchor))
    }

    fn resolve<'a>(&self, key: &'a Key, place: impl Fn(NodeId) -> Option<&'a Key>) -> PathBuf {
        // The bound is for moves that lead in a circle, which a plan then finds and refuses.
        let keys = std::iter::successors(Some(key), |key| place(key.anchor));
        let keys = Vec::from_iter(keys.take(self.anchors.len() + 1));
        Path::new("/").iter().chain(keys.iter().rev().flat_map(|key| &key.path)).collect()
    }
}

fn is_in_new_generated_folder(nodes: &[Node], id: NodeId) -> bool {
    let above = || {
        std::iter::successors(Some(id), |id| (*id != ROOT).then(|| nodes[*id].is_at.0))
            .map(|id| &nodes[id])
    };
    let is_new = |node: &Node| node.was == Some(State::Absent);
    // In one that was there before, only what a file tool changed or a command deleted is recorded.
    (is_new(&nodes[id]) && above().any(|node| node.is_generated && is_new(node)))
        || above().skip_while(|node| node.is_at.1 != ".git").skip(1).any(is_new)
}

fn about_generated(folder: PathBuf) -> Remark {
    let text = match marker_in(&folder) {
        _ if folder.ends_with(".git") && !folder.exists() => {
            "has lost its hooks and configuration, and whatever git itself deleted".into()
        }
        _ if folder.ends_with(".git") => {
            "is git's own, with its commits, branches and index".into()
        }
        _ if !folder.exists() => {
            "is gone, and cannot be restored: dependencies and build output are not kept".into()
        }
        Some(marker) => format!("has a {marker}, so nothing in it is kept"),
        None => "holds dependencies or caches, which are not kept".into(),
    };
    Remark::about(folder, text)
}

/// What was not there at first has only the place that it has now.
fn was_slot(node: &Node) -> &Slot {
    if node.was == Some(State::Absent) { &node.is_at } else { &node.was_at }
}

fn is_slot(node: &Node) -> &Slot {
    &node.is_at
}

struct Keys<'a> {
    nodes: &'a [Node],
    /// The things that were there at first, and now lie elsewhere.
    anchors: BTreeSet<NodeId>,
}

impl<'a> Keys<'a> {
    fn of(nodes: &'a [Node]) -> Self {
        let has_lasted = |node: &Node| {
            let states = node.was.as_ref().zip(node.is.as_ref());
            states.is_some_and(|(was, is)| !was.is_absent() && was.is_of_kind(is))
        };
        let has_moved =
            |id: &NodeId| nodes[*id].was_at != nodes[*id].is_at && has_lasted(&nodes[*id]);
        let mut keys = Self { nodes, anchors: (1..nodes.len()).filter(has_moved).collect() };
        // One may be back in its place, in a folder that was made anew.
        loop {
            let is_back = |id: &NodeId| keys.slot_key(*id, was_slot) == keys.slot_key(*id, is_slot);
            let back: BTreeSet<_> = keys.anchors.iter().copied().filter(is_back).collect();
            if back.is_empty() {
                return keys;
            }
            keys.anchors.retain(|id| !back.contains(id));
        }
    }

    fn key(&self, id: NodeId, slot: fn(&Node) -> &Slot) -> Key {
        if self.anchors.contains(&id) { Key::of_anchor(id) } else { self.slot_key(id, slot) }
    }

    fn slot_key(&self, mut id: NodeId, slot: fn(&Node) -> &Slot) -> Key {
        let mut names = Vec::new();
        // Others' moves during the turn can make the first places lead in a circle.
        for _ in self.nodes {
            let (folder, name) = slot(&self.nodes[id]);
            names.push(name);
            id = *folder;
            if id == ROOT || self.anchors.contains(&id) {
                return Key { anchor: id, path: names.into_iter().rev().collect() };
            }
        }
        self.slot_key(id, is_slot)
    }
}
