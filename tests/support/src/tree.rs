//! All that a folder holds, to compare with what it held.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Thing {
    /// Its content is shown as text, with other bytes escaped.
    File {
        mode: u32,
        links: u64,
        content: String,
    },
    Folder {
        mode: u32,
    },
    Link(PathBuf),
    Special,
}

/// By relative path. It leaves out what is in `.git`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Tree(pub BTreeMap<PathBuf, Thing>);

impl Thing {
    pub fn at(path: &Path) -> Self {
        let file = path.symlink_metadata().unwrap();
        let mode = file.mode() & 0o7777;
        if file.is_file() {
            let content = fs::read(path).unwrap().escape_ascii().to_string();
            Self::File { mode, links: file.nlink(), content }
        } else if file.is_dir() {
            Self::Folder { mode }
        } else {
            path.read_link().map_or(Self::Special, Self::Link)
        }
    }
}

impl Tree {
    pub fn of(folder: &Path) -> Self {
        let (mut tree, mut pending) = (Self::default(), vec![folder.to_owned()]);
        while let Some(next) = pending.pop() {
            for path in next.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
                let thing = Thing::at(&path);
                tree.0.insert(path.strip_prefix(folder).unwrap().into(), thing.clone());
                if matches!(thing, Thing::Folder { .. }) && !path.ends_with(".git") {
                    pending.push(path);
                }
            }
        }
        tree
    }

    /// Panics with the paths that differ, and `context`.
    #[track_caller]
    pub fn assert_is_in(&self, folder: &Path, context: &str) {
        let found = Self::of(folder);
        let mut paths = Vec::from_iter(self.0.keys().chain(found.0.keys()));
        paths.sort();
        paths.dedup();
        paths.retain(|path| self.0.get(*path) != found.0.get(*path));
        let line = |path: &&PathBuf| {
            let [expected, found] = [self, &found].map(|tree| format!("{:?}", tree.0.get(*path)));
            format!("\n{path:?}\n  expected {expected:.300}\n  found    {found:.300}")
        };
        let lines: String = paths.iter().take(20).map(line).collect();
        assert!(paths.is_empty(), "{} paths differ:{lines}\n{context}", paths.len());
    }
}
