//! Holds each change and move against the disk: is it still as the turn left it?

use std::collections::HashSet;

use sideroom_api::Remark;

use super::Contents;
use super::net::{Change, Key, Net};
use crate::coverage::Places;
use crate::state::State;

const NOT_KEPT: &str = "cannot be restored, as its old content was not kept";
const NOT_WRITABLE: &str = "lies where this session can no longer write";
const SPECIAL: &str = "was a socket, a pipe or a device, which cannot be made again";

/// Drops what someone has already put back, notes each obstacle, and makes each `is` what is there now.
pub(super) fn survey(net: &mut Net, contents: &Contents, places: &Places, overwrites_edits: bool) {
    survey_moves(net, places);
    let taken: HashSet<_> = net.moves.keys().map(|id| net.anchors[id].clone()).collect();
    for (key, mut change) in std::mem::take(&mut net.changes) {
        let path = net.path_now(&key);
        // What lies there has moved in, and is to move out.
        let is_vacant = !taken.is_empty() && key.ancestors().any(|above| taken.contains(&above));
        let now = match is_vacant {
            _ if !places.is_writable(&path) => Err(NOT_WRITABLE.into()),
            true => Ok(State::Absent),
            false => (contents.look(&path, [&change.was, &change.is]))
                .inspect_err(|_| net.has_unseen = true)
                .map_err(|error| {
                    format!("cannot be looked at until its folder is restored ({error})")
                }),
        };
        match now {
            Ok(now) if is_back(&change, &now, contents) => continue,
            Ok(State::Absent) if change.was == State::Special => {
                net.left_alone.insert(Remark::about(path, SPECIAL));
                continue;
            }
            Ok(now) => {
                change.obstacle = edit_since(&change.is, &now, contents)
                    .filter(|_| !overwrites_edits)
                    .or_else(|| lack_of_content(&change.was, &now, contents));
                change.is = now;
            }
            Err(why) => change.obstacle = Some(why),
        }
        let is_moved_file = key == Key::of_anchor(key.anchor) && change.was.file().is_some();
        if let Some(moved) = net.moves.get_mut(&key.anchor).filter(|_| is_moved_file) {
            moved.obstacle = moved.obstacle.take().or_else(|| change.obstacle.clone());
        }
        net.changes.insert(key, change);
    }
}

/// The outermost come first, as the others may have gone back inside them.
fn survey_moves(net: &mut Net, places: &Places) {
    let mut ids = Vec::from_iter(net.moves.keys().copied());
    ids.sort_by_cached_key(|id| net.path_then(&Key::of_anchor(*id)));
    for id in ids {
        let (state, was_at) = (&net.moves[&id].state, net.moves[&id].was_at.clone());
        let (here, there) = (net.path_now(&Key::of_anchor(id)), net.path_now(&was_at));
        let obstacle = if !places.is_writable(&here) || !places.is_writable(&there) {
            NOT_WRITABLE
        } else if State::at(&here).is_ok_and(|now| now.is_of_kind(state)) {
            continue;
        } else if !there.starts_with(&here)
            && State::at(&there).is_ok_and(|it| it.is_of_kind(state) && is_it(&it, state))
        {
            net.moves.remove(&id);
            net.anchors.insert(id, was_at);
            continue;
        } else {
            "has been moved or deleted since"
        };
        net.moves.entry(id).and_modify(|moved| moved.obstacle = Some(obstacle.into()));
    }
}

/// A new file can have a deleted one's inode.
fn is_it(found: &State, moved: &State) -> bool {
    found.is_same_object(moved) && (found.is_folder() || found.looks_like(moved))
}

fn is_back(Change { was, is, .. }: &Change, now: &State, contents: &Contents) -> bool {
    let is_made_again = was.is_folder() && !is.is_folder() && now.is_folder();
    is_made_again || contents.are_alike(was, now)
}

fn edit_since(is: &State, now: &State, contents: &Contents) -> Option<String> {
    let what = match (is, now) {
        (State::Absent, _) => "created",
        (_, State::Absent) => "moved or deleted",
        _ => "edited",
    };
    (!contents.are_alike(is, now)).then(|| format!("has been {what} since"))
}

fn lack_of_content(was: &State, now: &State, contents: &Contents) -> Option<String> {
    let is_restorable = match was {
        State::File(old) => {
            now.file().is_some_and(|file| contents.hold_the_same(old, file))
                || contents.log().content(old).is_ok()
        }
        other => *other != State::Special,
    };
    (!is_restorable).then(|| NOT_KEPT.into())
}
