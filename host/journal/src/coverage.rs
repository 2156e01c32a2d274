//! Which paths the journal records, and which an undo may write.

use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Folders of these names, or that hold one of these markers, can be made again, or are git's own.
const GENERATED_NAMES: [&str; 3] = [".git", "node_modules", "__pycache__"];
const GENERATED_MARKERS: [&str; 2] = ["CACHEDIR.TAG", "pyvenv.cfg"];

/// Each path is canonical. Where they nest, the deepest decides.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub writable: Vec<PathBuf>,
    /// Neither read nor written by the journal.
    pub barred: Vec<PathBuf>,
    /// Generated folders that bear no sign of it.
    pub caches: Vec<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Place {
    Recorded,
    /// In this folder, of which only the fact of a change is recorded.
    Generated(Arc<Path>),
    Outside,
}

/// A coverage with what it has learned of the disk. A folder stays generated while its marker is being
/// deleted, and a marker that is added to someone's folder does not hide it from the same command.
pub(crate) struct Places {
    /// By bytes, which hash much faster than a path's parts.
    rules: HashMap<OsString, Place>,
    folders: HashMap<OsString, Place>,
}

impl Coverage {
    /// The folders that are searched where changes cannot be watched.
    pub(crate) fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.writable.iter().filter(|root| root.parent().is_some())
    }
}

impl Places {
    pub fn new(Coverage { writable, barred, caches }: &Coverage) -> Self {
        let mut places = Self { rules: HashMap::new(), folders: HashMap::new() };
        places.rules.extend(writable.iter().map(|path| (path.into(), Place::Recorded)));
        places.rules.extend(barred.iter().map(|path| (path.into(), Place::Outside)));
        for cache in caches {
            if places.is_writable(cache) {
                let generated = Place::Generated(cache.as_path().into());
                places.rules.insert(cache.into(), generated);
            }
        }
        places
    }

    pub fn is_writable(&self, path: &Path) -> bool {
        let deepest = path.ancestors().find_map(|above| self.rules.get(above.as_os_str()));
        deepest.is_some_and(|place| *place != Place::Outside)
    }

    pub fn of(&mut self, path: &Path) -> Place {
        if let Some(place) = self.known(path) {
            return place.clone();
        }
        match path.parent().map_or(Place::Outside, |parent| self.of_folder(parent)) {
            Place::Recorded if is_among(path, &GENERATED_NAMES) => Place::Generated(path.into()),
            place => place,
        }
    }

    pub fn of_folder(&mut self, folder: &Path) -> Place {
        if let Some(place) = self.known(folder) {
            return place.clone();
        }
        let place = match self.of(folder) {
            Place::Recorded if marker_in(folder).is_some() => Place::Generated(folder.into()),
            place => place,
        };
        self.folders.insert(folder.into(), place.clone());
        place
    }

    pub fn mark_generated(&mut self, folder: &Path) {
        self.forget(folder);
        self.folders.insert(folder.into(), Place::Generated(folder.into()));
    }

    /// For a folder that has moved, or whose place another has taken.
    pub fn forget(&mut self, folder: &Path) {
        self.folders.retain(|known, _| !Path::new(known).starts_with(folder));
    }

    fn known(&self, path: &Path) -> Option<&Place> {
        self.rules.get(path.as_os_str()).or_else(|| self.folders.get(path.as_os_str()))
    }
}

pub(crate) fn marker_in(folder: &Path) -> Option<&'static str> {
    GENERATED_MARKERS.into_iter().find(|marker| folder.join(marker).exists())
}

pub(crate) fn is_marker(path: &Path) -> bool {
    is_among(path, &GENERATED_MARKERS)
}

fn is_among(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|name| names.iter().any(|it| name == OsStr::new(it)))
}
