//! A script's files: on disk while they are gathered, and afterwards in its package.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::Arc;

use crate::ShippedFiles;

/// The files that a script may take in. A path comes from a guest, and may be anything.
pub trait ScriptFolder: Send + Sync {
    /// A file that is larger than `most_bytes` may be cut off after one byte more.
    fn read(&self, path: &str, most_bytes: usize) -> Option<Vec<u8>>;
    fn is_folder(&self, path: &str) -> Option<bool>;
    /// Sorted, and with a slash after each folder's name.
    fn list(&self, path: &str) -> Vec<String>;
}

#[derive(Default)]
pub(super) struct Packed(pub ShippedFiles);

#[derive(Clone)]
pub(super) struct Gathering {
    pub folder: Arc<dyn ScriptFolder>,
    pub files: ShippedFiles,
    /// How many more bytes the package may have. None once a file has not fitted.
    pub room: Option<usize>,
}

impl Gathering {
    pub fn read(&mut self, path: &str) -> Option<Vec<u8>> {
        if !self.files.contains_key(path) {
            let content = self.folder.read(path, self.room?)?;
            self.room = self.room?.checked_sub(content.len());
            self.room?;
            self.files.insert(path.into(), content);
        }
        self.files.get(path).cloned()
    }
}

impl Packed {
    /// The rest of the path of each file beneath a folder.
    fn beneath(&self, folder: &str) -> impl Iterator<Item = &str> {
        let folder = folder.trim_end_matches('/');
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let later = self.0.range::<str, _>((Bound::Included(&*start), Bound::Unbounded));
        later.map_while(move |(path, _)| path.strip_prefix(&start))
    }
}

impl ScriptFolder for Packed {
    fn read(&self, path: &str, _: usize) -> Option<Vec<u8>> {
        self.0.get(path).cloned()
    }

    fn is_folder(&self, path: &str) -> Option<bool> {
        if self.0.contains_key(path) {
            Some(false)
        } else {
            self.beneath(path).next().map(|_| true)
        }
    }

    fn list(&self, path: &str) -> Vec<String> {
        let names: BTreeSet<_> =
            self.beneath(path).filter_map(|rest| rest.split_inclusive('/').next()).collect();
        names.into_iter().map(String::from).collect()
    }
}
