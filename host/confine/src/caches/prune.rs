//! Keeps the caches of all workspaces within a limit.

use std::fs::File;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use crate::paths::remove_tree;

/// Removes whole caches, those that were used longest ago first. One that is in use stays.
pub fn prune(parent: &Path, most_bytes: u64) {
    let entries = parent.read_dir().into_iter().flatten().flatten();
    let dated = entries.filter_map(|it| {
        Some((it.metadata().ok().filter(|it| it.is_dir())?.modified().ok()?, it.path()))
    });
    let mut caches: Vec<_> = dated.map(|(used, path)| (used, size_of(&path), path)).collect();
    caches.sort();
    let mut total: u64 = caches.iter().map(|(_, size, _)| size).sum();
    for (_, size, path) in caches {
        if total > most_bytes
            && let Ok(folder) = File::open(&path)
            && folder.try_lock().is_ok()
        {
            // A cache that is half gone must never be used.
            let doomed = path.with_extension("removed");
            remove_tree(if std::fs::rename(&path, &doomed).is_ok() { &doomed } else { &path });
            total -= size;
        }
    }
}

fn size_of(top: &Path) -> u64 {
    let (mut bytes, mut pending) = (0, vec![top.to_owned()]);
    while let Some(folder) = pending.pop() {
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let Ok(file) = entry.metadata() else { continue };
            bytes += file.blocks() * 512;
            pending.extend(file.is_dir().then(|| entry.path()));
        }
    }
    bytes
}
