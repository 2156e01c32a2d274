//! Decides what an undo does, and what stands in its way, before anything changes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::Path;

use sideroom_api::{Remark, RevertAction, RevertPlan, RevertStep};

use super::narrowing::narrow;
use super::net::{Change, Key, Net};
use super::replay::{NodeId, ROOT};
use super::survey::survey;
use super::{Contents, Replay};
use crate::Coverage;
use crate::coverage::Places;
use crate::record::read_head;
use crate::state::{Permissions, State};

pub(crate) struct Plan {
    pub(super) net: Net,
    obstacles: BTreeSet<Remark>,
}

impl Plan {
    /// With `only`, just what lies at or beneath that path, and what that needs.
    pub fn new(
        replay: Replay,
        contents: &Contents,
        coverage: &Coverage,
        only: Option<&Path>,
        overwrites_edits: bool,
    ) -> Self {
        let mut net = Net::of(replay, contents);
        survey(&mut net, contents, &Places::new(coverage), overwrites_edits);
        only.into_iter().for_each(|path| narrow(&mut net, path));
        Self { net, obstacles: BTreeSet::new() }
    }

    /// Takes out all that cannot be done, and names it. What is left fits together.
    pub fn set_obstacles_aside(&mut self) {
        let mut gaps =
            Vec::from_iter(self.net.gaps.drain(..).map(|text| Remark { path: None, text }));
        if self.is_empty() {
            self.obstacles.extend(gaps.drain(..));
        } else if let Some(switch) = self.switch_in_the_way() {
            self.obstacles.insert(switch);
            self.net.changes.clear();
            self.net.moves.clear();
        }
        self.net.left_alone.extend(gaps);
        loop {
            let count = self.net.changes.len() + self.net.moves.len();
            self.drop_blocked();
            self.keep_folders_that_others_use();
            self.check_places();
            let is_blocked = self.net.changes.values().any(|it| it.obstacle.is_some())
                || self.net.moves.values().any(|it| it.obstacle.is_some());
            if !is_blocked && count == self.net.changes.len() + self.net.moves.len() {
                return;
            }
        }
    }

    pub fn describe(&self) -> RevertPlan {
        let net = &self.net;
        let moves = net.moves.iter().map(|(id, moved)| RevertStep {
            path: net.path_then(&moved.was_at),
            action: RevertAction::MoveFrom(net.path_now(&Key::of_anchor(*id))),
            is_folder: moved.state.is_folder(),
            is_uncertain: false,
        });
        let changes = net.changes.iter().map(|(key, Change { was, is, is_uncertain, .. })| {
            let (action, path, state) = match (was, is) {
                (State::Absent, _) => (RevertAction::Remove, net.path_now(key), is),
                (_, State::Absent) => (RevertAction::Create, net.path_then(key), was),
                _ => (RevertAction::Change, net.path_then(key), was),
            };
            RevertStep { path, action, is_folder: state.is_folder(), is_uncertain: *is_uncertain }
        });
        let mut steps = Vec::from_iter(moves.chain(changes));
        steps.sort_by(|one, other| one.path.cmp(&other.path));
        let (obstacles, left_alone) =
            (self.obstacles.iter().cloned(), net.left_alone.iter().cloned());
        RevertPlan {
            steps,
            obstacles: obstacles.collect(),
            left_alone: left_alone.collect(),
            is_unfinished: false,
        }
    }

    /// Whether more may come into view once its steps are taken, as behind a folder that has been shut.
    pub fn may_reveal_more(&self) -> bool {
        self.net.has_unseen && !self.is_empty()
    }

    fn is_empty(&self) -> bool {
        self.net.changes.is_empty() && self.net.moves.is_empty()
    }

    /// The files of the branch that was left would lie in the tree of the one that was entered.
    fn switch_in_the_way(&self) -> Option<Remark> {
        let switches = &self.net.switches;
        let (from, to) = switches.iter().filter(|it| it.has_changed_files).find_map(|switch| {
            let first = switches.iter().find(|it| it.head == switch.head)?;
            let last = switches.iter().rfind(|it| it.head == switch.head)?;
            // From one commit to another, it is a reset.
            let is_of_branch = [&first.from, &last.to].iter().any(|it| it.starts_with("ref:"));
            let is_away = first.from != last.to && read_head(&switch.head)? != first.from;
            (is_of_branch && is_away).then_some((&first.from, &last.to))
        })?;
        let [from, to] = [from, to].map(|it| it.trim().trim_start_matches("ref: refs/heads/"));
        let text = format!(
            "The turn switched git from {from} to {to}, where the files of {from} do not belong. Go back with git, or name the paths to undo"
        );
        Some(Remark { path: None, text })
    }

    fn drop_blocked(&mut self) {
        let net = &mut self.net;
        let moves = Vec::from_iter(net.moves.extract_if(.., |_, it| it.obstacle.is_some()));
        let changes = Vec::from_iter(net.changes.extract_if(.., |_, it| it.obstacle.is_some()));
        let moves = moves.into_iter().map(|(id, moved)| (Key::of_anchor(id), moved.obstacle));
        for (key, why) in moves.chain(changes.into_iter().map(|(key, it)| (key, it.obstacle))) {
            self.obstacles.insert(Remark::about(net.path_now(&key), why.unwrap_or_default()));
        }
    }

    /// A folder that the turn has made stays if it holds anything else, unless its place is needed.
    fn keep_folders_that_others_use(&mut self) {
        let net = &mut self.net;
        let leaving: HashSet<_> = net.moves.keys().map(|id| net.anchors[id].clone()).collect();
        let arriving: HashSet<_> = net.moves.values().map(|moved| moved.was_at.clone()).collect();
        let placed = net.changes.iter().filter(|(_, it)| !it.was.is_absent()).map(|(key, _)| key);
        let mut needed: HashSet<_> = placed.chain(&arriving).filter_map(Key::parent).collect();
        let folders = net.changes.iter().filter(|(_, it)| it.removes() && it.is.is_folder());
        let mut staying = HashMap::new();
        for key in Vec::from_iter(folders.rev().map(|(key, _)| key.clone())) {
            let path = net.path_now(&key);
            let goes = |name: &Key| {
                leaving.contains(name)
                    || net.changes.get(name).is_some_and(|it| it.removes() && it.obstacle.is_none())
            };
            let mut names =
                path.read_dir().into_iter().flatten().flatten().map(|it| key.join(it.file_name()));
            let other = names.find(|name| !goes(name));
            let Some(other) = other.or_else(|| needed.take(&key).map(|_| key.clone())) else {
                continue;
            };
            let other = staying.remove(&other).unwrap_or_else(|| net.path_now(&other));
            if !net.changes[&key].was.is_absent() || arriving.contains(&key) {
                let why = format!("holds {}, which is not the turn's to delete", other.display());
                net.changes.entry(key.clone()).and_modify(|change| change.obstacle = Some(why));
            } else {
                net.changes.remove(&key);
            }
            staying.insert(key, other);
        }
        for (key, other) in staying.into_iter().filter(|(key, _)| !net.changes.contains_key(key)) {
            let text = format!("is new, but holds {}", other.display());
            net.left_alone.insert(Remark::about(net.path_now(&key), text));
        }
    }

    /// Whatever goes back must find its place free, and its folder there.
    fn check_places(&mut self) {
        let net = &self.net;
        let [mut leaving, mut staying] = [HashSet::new(), HashSet::new()];
        for (id, at) in &net.anchors {
            if net.moves.contains_key(id) { &mut leaving } else { &mut staying }.insert(at);
        }
        let state_then = |key: &Key| match net.changes.get(key) {
            Some(change) if change.obstacle.is_none() => Some(change.was.clone()),
            _ if key.ancestors().any(|above| leaving.contains(&above)) => Some(State::Absent),
            _ if *key == Key::of_anchor(ROOT) => {
                Some(State::Folder { permissions: Permissions::default(), inode: 0 })
            }
            _ => State::at(&net.path_now(key)).ok(),
        };
        let obstacle_at = |target: &Key, is_free: bool| {
            let folder = target.parent()?;
            if !is_free || target.ancestors().any(|above| staying.contains(&above)) {
                Some(format!(
                    "cannot go back, as something else is at {}",
                    net.path_now(target).display()
                ))
            } else if !state_then(&folder).is_some_and(|state| state.is_folder()) {
                Some(format!(
                    "cannot go back, as the folder {} is gone",
                    net.path_now(&folder).display()
                ))
            } else {
                None
            }
        };
        let placing = net.changes.iter().filter(|(_, it)| it.places() && it.obstacle.is_none());
        let changes = Vec::from_iter(
            placing.filter_map(|(key, _)| Some((key.clone(), obstacle_at(key, true)?))),
        );
        let mut targets = HashSet::new();
        let moves = Vec::from_iter(net.moves.iter().filter_map(|(id, moved)| {
            let is_free =
                state_then(&moved.was_at) == Some(State::Absent) && targets.insert(&moved.was_at);
            let why = obstacle_at(&moved.was_at, is_free);
            Some((
                *id,
                why.or_else(|| {
                    self.would_enclose_itself(*id).then(|| "cannot go back into itself".into())
                })?,
            ))
        }));
        for (key, why) in changes {
            self.net.changes.entry(key).and_modify(|change| change.obstacle = Some(why));
        }
        for (id, why) in moves {
            self.net.moves.entry(id).and_modify(|moved| moved.obstacle = Some(why));
        }
    }

    /// Its old folder now lies inside it, and is not moving out.
    fn would_enclose_itself(&self, id: NodeId) -> bool {
        let above = |id: &NodeId| Some(self.net.place_then(*id)?.anchor);
        std::iter::successors(above(&id), above)
            .take(self.net.anchors.len())
            .any(|other| other == id)
    }
}
