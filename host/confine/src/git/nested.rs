//! Finds the repositories inside a root.
//!
//! A search takes as long as the tree is large, so where commands are watched a turn waits only for a
//! quick one. If that does not reach the whole tree, the keeper guards the rest as commands come to it,
//! and a full search follows in the background.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use parking_lot::Mutex;

/// How many names a search reads.
pub(crate) const QUICK_SEARCH: usize = 1_000;
pub(crate) const FULL_SEARCH: usize = 100_000;
/// This bounds the guarding, which each command waits for.
const MOST_REPOSITORIES: usize = 64;

const CACHE_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Working trees by root. One stays known while it exists, so a command cannot hide it from a later search.
#[derive(Default)]
pub(crate) struct Nested(Mutex<HashMap<PathBuf, Vec<PathBuf>>>);

impl Nested {
    /// Leaves out the repositories that were made after `since`, which hold nothing of the user's yet.
    /// Returns whether all others are now known.
    pub fn search(&self, root: &Path, most_names: usize, since: SystemTime) -> bool {
        let (found, is_whole) = working_trees_beneath(root, most_names);
        let mut by_root = self.0.lock();
        let known = by_root.entry(root.to_owned()).or_default();
        known.retain(|tree| tree.join(".git").symlink_metadata().is_ok());
        for tree in found {
            if known.len() < MOST_REPOSITORIES
                && !known.contains(&tree)
                && was_repository(&tree, since)
            {
                known.push(tree);
            }
        }
        is_whole && known.len() < MOST_REPOSITORIES
    }

    pub fn known_in(&self, roots: &[&Path]) -> Vec<PathBuf> {
        let by_root = self.0.lock();
        roots.iter().filter_map(|root| by_root.get(*root)).flatten().cloned().collect()
    }
}

pub(crate) fn was_repository(folder: &Path, at: SystemTime) -> bool {
    existed(&folder.join(".git"), at)
}

/// Packages and caches are not searched: they are large, and nobody runs git there.
pub(crate) fn was_cache(folder: &Path, at: SystemTime) -> bool {
    folder.ends_with("node_modules")
        || CACHE_MARKERS.iter().any(|marker| existed(&folder.join(marker), at))
}

/// Where the file system does not say when something was made, it counts as old.
pub(crate) fn existed(path: &Path, at: SystemTime) -> bool {
    path.symlink_metadata().is_ok_and(|file| file.created().ok().is_none_or(|made| made < at))
}

/// The shallowest first, and whether the search has reached every folder.
pub(crate) fn working_trees_beneath(root: &Path, most_names: usize) -> (Vec<PathBuf>, bool) {
    let (mut found, mut room) = (Vec::new(), most_names);
    let mut pending = VecDeque::from([root.to_owned()]);
    while let Some(folder) = pending.pop_front().filter(|_| room > 0) {
        let (mut inner, mut is_cache) = (Vec::new(), false);
        for entry in folder.read_dir().into_iter().flatten().flatten().take(room) {
            room -= 1;
            match entry.file_name().to_str() {
                Some(".git") if folder != root => found.push(folder.clone()),
                Some(name) if CACHE_MARKERS.contains(&name) => is_cache = folder != root,
                // The helper cannot be told of a name that is not UTF-8.
                Some(".git" | "node_modules") | None => {}
                Some(_) if entry.file_type().is_ok_and(|kind| kind.is_dir()) => {
                    inner.push(entry.path())
                }
                Some(_) => {}
            }
        }
        if !is_cache {
            pending.extend(inner);
        }
    }
    (found, room > 0)
}
