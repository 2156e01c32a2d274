//! Which paths tools may see. A path has the mark of the deepest marked path that holds it.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::ops::Bound::{Excluded, Unbounded};
use std::path::Path;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Mark {
    Open,
    /// It may hold secrets. A root opens it.
    Hidden,
    /// It is known to hold secrets, and may not even be made. Only the user's word opens it.
    Protected,
}

/// The keys are bytes, which compare much faster than a path's parts.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Vec<(OsString, Mark)>", into = "Vec<(OsString, Mark)>")]
pub(crate) struct Visibility(BTreeMap<OsString, Mark>);

impl Visibility {
    /// Whether a file tool must keep away from a canonical path.
    pub fn bars(&self, path: &Path) -> bool {
        self.hides(path) || shows_process_memory(path)
    }

    /// False if nothing beneath a canonical folder is barred, so that a walk need not ask.
    pub fn bars_part_of(&self, folder: &Path) -> bool {
        let proc = Path::new("/proc");
        self.hides_part_of(folder) || proc.starts_with(folder) || folder.starts_with(proc)
    }

    pub fn set(&mut self, path: impl Into<OsString>, mark: Mark) {
        self.0.insert(path.into(), mark);
    }

    pub fn retain(&mut self, keeps: impl Fn(&Path, Mark) -> bool) {
        self.0.retain(|path, mark| keeps(path.as_ref(), *mark));
    }

    pub fn own_mark(&self, path: &Path) -> Option<Mark> {
        self.0.get(path.as_os_str()).copied()
    }

    pub fn mark(&self, path: &Path) -> Mark {
        path.ancestors().find_map(|above| self.own_mark(above)).unwrap_or(Mark::Open)
    }

    pub fn hides(&self, path: &Path) -> bool {
        self.mark(path) != Mark::Open
    }

    pub fn hides_part_of(&self, folder: &Path) -> bool {
        self.hides(folder) || self.beneath(folder).any(|(_, mark)| mark != Mark::Open)
    }

    /// The marked paths inside a folder. Parents come first.
    pub fn beneath(&self, folder: &Path) -> impl Iterator<Item = (&Path, Mark)> {
        let start = folder.join("").into_os_string();
        let after = self.0.range::<OsString, _>((Excluded(&start), Unbounded));
        after
            .take_while(move |(path, _)| {
                path.as_encoded_bytes().starts_with(start.as_encoded_bytes())
            })
            .map(|(path, mark)| (path.as_ref(), *mark))
    }

    /// Each path that is hidden, though its folder is not. It need not exist.
    pub fn hidden(&self) -> impl Iterator<Item = &Path> {
        self.borders(true)
    }

    /// Each path that is open, though its folder is not.
    pub fn reopened(&self) -> impl Iterator<Item = &Path> {
        self.borders(false)
    }

    fn borders(&self, is_hidden: bool) -> impl Iterator<Item = &Path> {
        let marked = self.0.iter().filter(move |(_, mark)| (**mark != Mark::Open) == is_hidden);
        let paths = marked.map(|(path, _)| Path::new(path));
        paths.filter(move |path| path.parent().is_some_and(|up| self.hides(up) != is_hidden))
    }
}

impl From<Vec<(OsString, Mark)>> for Visibility {
    fn from(marks: Vec<(OsString, Mark)>) -> Self {
        Self(marks.into_iter().collect())
    }
}

impl From<Visibility> for Vec<(OsString, Mark)> {
    fn from(visibility: Visibility) -> Self {
        visibility.0.into_iter().collect()
    }
}

/// File tools run in the host, whose own `/proc` entry holds its keys.
fn shows_process_memory(path: &Path) -> bool {
    let entry = path.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next()?.to_str());
    entry.is_some_and(|name| {
        matches!(name, "self" | "thread-self" | "kcore") || name.parse::<u32>().is_ok()
    })
}
