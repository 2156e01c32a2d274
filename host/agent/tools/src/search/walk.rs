//! Visits a folder's files on several threads, less what is ignored or protected.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;
use sideroom_confine::Protected;
use tokio_util::sync::CancellationToken;

use super::found::Found;
use crate::blocking::STOPPED;
use crate::output::counted;

const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];
/// The stop and the results each sit behind a lock, which the threads would fight over.
const ENTRIES_BETWEEN_LOCKS: usize = 32;

pub struct Walk<'a> {
    /// Resolved. Links are never followed, so every path beneath it is resolved too.
    pub folder: &'a Path,
    pub depth: Option<usize>,
    pub protected: &'a Arc<Protected>,
    pub budget: usize,
    pub stop: &'a CancellationToken,
}

/// What could not be searched: how many, and the first by path.
#[derive(Default)]
pub struct Skipped {
    count: usize,
    first: Option<String>,
}

impl Skipped {
    fn add(&mut self, cause: String) {
        self.count += 1;
        self.first = self.first.take().into_iter().chain([cause]).min();
    }

    pub fn note(&self) -> Option<String> {
        let first = self.first.as_ref()?;
        Some(format!("{} could not be searched, such as {first}", counted(self.count, "path")))
    }
}

impl Walk<'_> {
    /// Each thread gets a visitor, which gives the result lines for anything but a folder.
    pub fn run<V>(&self, visitor: impl Fn() -> V) -> Result<(Found, Skipped), String>
    where
        V: FnMut(&DirEntry) -> std::io::Result<String> + Send,
    {
        if let Some(file) = self.folder.ancestors().find_map(odd_ignore_file) {
            return Err(format!("{} is not a regular file; remove it", file.display()));
        }
        let found = Mutex::new(Found::new(self.budget));
        let skipped = Arc::new(Mutex::new(Skipped::default()));
        self.builder(skipped.clone()).build_parallel().run(|| {
            let (mut visit, found, skipped) = (visitor(), &found, &skipped);
            let (mut visited, mut is_full) = (0, false);
            Box::new(move |entry| {
                if visited % ENTRIES_BETWEEN_LOCKS == 0 {
                    if self.stop.is_cancelled() {
                        return WalkState::Quit;
                    }
                    is_full = found.lock().is_full();
                }
                visited += 1;
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => {
                        // The others are malformed lines in ignore files, which git passes over too.
                        if error.is_io() {
                            skipped.lock().add(error.to_string());
                        }
                        return WalkState::Continue;
                    }
                };
                if is_full && !found.lock().has_room_for(entry.path()) {
                    return WalkState::Skip;
                }
                if !is_folder(&entry) {
                    match visit(&entry) {
                        Ok(lines) if lines.is_empty() => {}
                        Ok(lines) => found.lock().add(entry.into_path(), lines),
                        Err(error) => {
                            skipped.lock().add(format!("{}: {error}", entry.path().display()));
                        }
                    }
                }
                WalkState::Continue
            })
        });
        if self.stop.is_cancelled() {
            return Err(STOPPED.into());
        }
        let skipped = std::mem::take(&mut *skipped.lock());
        Ok((found.into_inner(), skipped))
    }

    fn builder(&self, skipped: Arc<Mutex<Skipped>>) -> WalkBuilder {
        // In a repository, ignore files above its top do not count. Outside one, they all do.
        let in_repository = self.folder.ancestors().any(|folder| folder.join(".git").exists());
        let protected = self.protected.overlaps(self.folder).then(|| self.protected.clone());
        let mut builder = WalkBuilder::new(self.folder);
        builder.hidden(false).require_git(in_repository).max_depth(self.depth);
        builder.current_dir(self.folder).filter_entry(move |entry| {
            let path = entry.path().as_os_str().as_encoded_bytes();
            let is_protected = protected.as_ref().is_some_and(|it| it.contains(entry.path()));
            if is_protected || path.ends_with(b"/.git") {
                return false;
            }
            let odd = is_folder(entry).then(|| odd_ignore_file(entry.path())).flatten();
            let Some(file) = odd else { return true };
            let (folder, file) = (entry.path().display(), file.display());
            skipped.lock().add(format!("{folder}: {file} is not a regular file"));
            false
        });
        builder
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// The walker reads ignore files blindly: a pipe would hang it, and a link to /dev/zero fill memory.
fn odd_ignore_file(folder: &Path) -> Option<PathBuf> {
    let mut files = IGNORE_FILES.iter().map(|name| folder.join(name));
    files.find(|file| file.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()))
}
