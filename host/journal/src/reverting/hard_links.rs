//! Finds another name of a file, so that a hard link comes back as a link and not as a copy.

use std::collections::{HashMap, HashSet, VecDeque};
use std::os::unix::fs::DirEntryExt;
use std::path::PathBuf;

use crate::Coverage;
use crate::coverage::Places;

const MOST_NAMES: usize = 200_000;

/// A path in the roots for each of these inodes that has one.
pub(super) fn find_names(coverage: &Coverage, inodes: &HashSet<u64>) -> HashMap<u64, PathBuf> {
    let (places, mut found, mut room) = (Places::new(coverage), HashMap::new(), MOST_NAMES);
    let mut pending = VecDeque::from_iter(coverage.roots().cloned());
    while let Some(folder) = pending.pop_front().filter(|_| room > 0 && found.len() < inodes.len())
    {
        for entry in folder.read_dir().into_iter().flatten().flatten().take(room) {
            room -= 1;
            let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
            if (is_folder || inodes.contains(&entry.ino())) && places.is_writable(&entry.path()) {
                if is_folder {
                    pending.push_back(entry.path());
                } else {
                    found.insert(entry.ino(), entry.path());
                }
            }
        }
    }
    found
}
