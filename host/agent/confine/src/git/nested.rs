//! Finds the repositories inside a root.

use std::collections::{HashMap, VecDeque};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

/// These bound the search, which a turn's first command waits for, and the guarding, which each does.
const MOST_ENTRIES: usize = 100_000;
const MOST_REPOSITORIES: usize = 64;

/// Working trees by root. One stays known while it exists, so a command cannot hide it from a later search.
#[derive(Default)]
pub(crate) struct Nested(Mutex<HashMap<PathBuf, Vec<PathBuf>>>);

impl Nested {
    pub fn search(&self, root: &Path) {
        let found = working_trees_beneath(root);
        let mut by_root = self.0.lock();
        let known = by_root.entry(root.to_owned()).or_default();
        known.retain(|tree| tree.join(".git").symlink_metadata().is_ok());
        for tree in found {
            if known.len() < MOST_REPOSITORIES && !known.contains(&tree) {
                known.push(tree);
            }
        }
    }

    pub fn known_in(&self, roots: &[&Path]) -> Vec<PathBuf> {
        let by_root = self.0.lock();
        roots.iter().filter_map(|root| by_root.get(*root)).flatten().cloned().collect()
    }
}

/// The shallowest first. Packages and caches are left out: they are large, and nobody runs git there.
fn working_trees_beneath(root: &Path) -> Vec<PathBuf> {
    let (mut found, mut room) = (Vec::new(), MOST_ENTRIES);
    let mut pending = VecDeque::from([root.to_owned()]);
    while let Some(folder) = pending.pop_front().filter(|_| room > 0) {
        let (mut inner, mut is_cache) = (Vec::new(), false);
        for entry in folder.read_dir().into_iter().flatten().flatten().take(room) {
            room -= 1;
            match entry.file_name().to_str() {
                Some(".git") if folder != root => found.push(folder.clone()),
                Some("CACHEDIR.TAG" | "pyvenv.cfg") => is_cache = folder != root,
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
    found
}
