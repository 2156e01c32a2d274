//! Visits a folder's files on several threads, less what is ignored or protected.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;
use sideroom_confine::Access;
use tokio_util::sync::CancellationToken;

use super::found::Found;
use super::pattern::FilePattern;
use crate::blocking::STOPPED;
use crate::output::counted;
use crate::place::Place;

const IGNORE_FILES: [&str; 2] = [".gitignore", ".ignore"];
/// The stop and the results each sit behind a lock, which the threads would fight over.
const ENTRIES_BETWEEN_LOCKS: usize = 32;

pub struct Walk<'a> {
    /// Links are never followed, so every path beneath it is resolved too.
    pub start: &'a Place,
    pub files: Option<&'a FilePattern>,
    pub access: &'a Access,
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
    /// Each thread gets a visitor, which gives the result lines for a matching file and its label.
    pub fn run<V>(&self, visitor: impl Fn() -> V) -> Result<(Found, Skipped), String>
    where
        V: FnMut(&DirEntry, &Path) -> std::io::Result<String> + Send,
    {
        if let Some(file) = self.start.path.ancestors().find_map(odd_ignore_file) {
            return Err(format!("{} is not a regular file; remove it", file.display()));
        }
        let found = Mutex::new(Found::new(self.budget));
        let skipped = Arc::new(Mutex::new(Skipped::default()));
        let own_part = self.start.own_part_of_tmp(self.access);
        for start in own_part.iter().chain([self.start]) {
            self.visit_beneath(start, own_part.is_some(), &visitor, &found, &skipped);
        }
        if self.stop.is_cancelled() {
            return Err(STOPPED.into());
        }
        let skipped = std::mem::take(&mut *skipped.lock());
        Ok((found.into_inner(), skipped))
    }

    /// A start that `is_half_of_tmp` may have entries that commands do not see, which are left out.
    fn visit_beneath<V>(
        &self,
        start: &Place,
        is_half_of_tmp: bool,
        visitor: impl Fn() -> V,
        found: &Mutex<Found>,
        skipped: &Arc<Mutex<Skipped>>,
    ) where
        V: FnMut(&DirEntry, &Path) -> std::io::Result<String> + Send,
    {
        let is_shadowed = &|entry: &DirEntry| {
            let as_seen = start.label.join(entry.file_name());
            self.access.in_own_tmp(&as_seen).unwrap_or(as_seen) != entry.path()
        };
        self.builder(start, skipped.clone()).build_parallel().run(|| {
            let mut visit = visitor();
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
                if is_half_of_tmp && entry.depth() == 1 && is_shadowed(&entry) {
                    return WalkState::Skip;
                }
                if is_full && !found.lock().has_room_for(entry.path()) {
                    return WalkState::Skip;
                }
                if !is_folder(&entry) {
                    let label = start.label.join(beneath(&start.path, entry.path()));
                    match visit(&entry, &label) {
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
    }

    fn builder(&self, start: &Place, skipped: Arc<Mutex<Skipped>>) -> WalkBuilder {
        let top = start.path.clone();
        // In a repository, ignore files above its top do not count. Outside one, they all do.
        let in_repository = top.ancestors().any(|folder| folder.join(".git").exists());
        let access = self.access.bars_part_of(&top).then(|| self.access.clone());
        let files = self.files.cloned();
        let mut builder = WalkBuilder::new(&top);
        builder.hidden(false).require_git(in_repository).current_dir(&top);
        builder.max_depth(self.files.and_then(|files| files.depth));
        // A file that is turned away here is never queued for a thread, which costs more than a match.
        builder.filter_entry(move |entry| {
            let path = entry.path();
            let is_protected = || {
                let is_hidden = access.as_ref().is_some_and(|it| it.check_read(path).is_err());
                is_hidden && {
                    skipped.lock().add(format!("{}: it is hidden", path.display()));
                    true
                }
            };
            if path.as_os_str().as_bytes().ends_with(b"/.git") {
                return false;
            }
            if !is_folder(entry) {
                let matches = files.as_ref().is_none_or(|it| it.matches(beneath(&top, path)));
                return matches && !is_protected();
            }
            if is_protected() {
                return false;
            }
            let Some(file) = odd_ignore_file(path) else { return true };
            let (folder, file) = (path.display(), file.display());
            skipped.lock().add(format!("{folder}: {file} is not a regular file"));
            false
        });
        builder
    }
}

/// By bytes, since comparing components would take longer than all else.
fn beneath<'a>(top: &Path, path: &'a Path) -> &'a Path {
    let rest = path.as_os_str().as_bytes().get(top.as_os_str().len()..).unwrap_or_default();
    Path::new(OsStr::from_bytes(rest.strip_prefix(b"/").unwrap_or(rest)))
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

/// The walker reads ignore files blindly: a pipe would hang it, and a link to /dev/zero fill memory.
fn odd_ignore_file(folder: &Path) -> Option<PathBuf> {
    let mut files = IGNORE_FILES.iter().map(|name| folder.join(name));
    files.find(|file| file.metadata().is_ok_and(|found| !found.is_file() && !found.is_dir()))
}
