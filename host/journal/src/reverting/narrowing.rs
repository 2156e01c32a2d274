//! Narrows an undo to one path.

use std::collections::BTreeSet;
use std::path::Path;

use super::net::{Change, Key, Net};
use super::replay::NodeId;

/// Keeps what lies or lay at or beneath `path`, and what that needs in order to go back.
pub(super) fn narrow(net: &mut Net, path: &Path) {
    let is_meant =
        |key: &Key| net.path_now(key).starts_with(path) || net.path_then(key).starts_with(path);
    let mut changes: BTreeSet<Key> =
        net.changes.keys().filter(|key| is_meant(key)).cloned().collect();
    let holds_it = |key: &Key| {
        path.starts_with(net.path_then(key))
            || (changes.is_empty() && path.starts_with(net.path_now(key)))
    };
    let moves =
        net.moves.keys().copied().map(Key::of_anchor).filter(|key| is_meant(key) || holds_it(key));
    let mut moves: BTreeSet<NodeId> = moves.map(|key| key.anchor).collect();

    // Whatever goes back needs its folders, and its place free.
    let mut targets =
        Vec::from_iter(changes.iter().filter(|key| net.changes[key].places()).cloned());
    targets.extend(moves.iter().map(|id| net.moves[id].was_at.clone()));
    while let Some(target) = targets.pop() {
        let above =
            target.ancestors().filter(|key| net.changes.get(key).is_some_and(Change::places));
        let within =
            net.changes.range(target.clone()..).take_while(|(key, _)| key.is_within(&target));
        changes
            .extend(above.chain(within.filter(|(_, it)| it.removes()).map(|(key, _)| key.clone())));
        for (id, moved) in &net.moves {
            let is_at = &net.anchors[id];
            let is_in_the_way = is_at.is_within(&target) || target.is_within(is_at);
            let would_enclose_itself = || {
                *id == target.anchor
                    && moves.iter().any(|other| {
                        net.path_now(is_at).starts_with(net.path_now(&Key::of_anchor(*other)))
                    })
            };
            if (is_in_the_way || would_enclose_itself()) && moves.insert(*id) {
                targets.push(moved.was_at.clone());
            }
        }
    }
    // Whoever names a path wants it back, on whichever branch.
    net.switches.clear();
    net.changes.retain(|key, _| changes.contains(key));
    net.moves.retain(|id, _| moves.contains(id));
    let is_near = |other: &Path| other.starts_with(path) || path.starts_with(other);
    net.left_alone.retain(|remark| remark.path.as_deref().is_some_and(is_near));
}
