//! Shows the user's entries of `/tmp` inside the session's, by mounting each on an empty file or folder.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::fs::{self, DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::{TMP, Temporary};

/// No other file has this mode.
const MOUNT_POINT_MODE: u32 = 0o1000;

/// Each mount adds about 0.2 ms to the start of a sandbox. So a turn gets only the newest few entries,
/// until one of its commands speaks of `/tmp`. It always gets those that a command names.
const FEW: usize = 8;
const MANY: usize = 256;

/// Chooses the entries for the commands of one turn.
#[derive(Default)]
pub(crate) struct UserEntries {
    /// The newest first.
    listed: Vec<PathBuf>,
    listed_at: Option<SystemTime>,
    wants_many: bool,
    named: BTreeSet<PathBuf>,
}

impl UserEntries {
    /// `values` are those of the command's variables.
    pub fn for_command<'a>(
        &mut self,
        line: &str,
        values: impl Iterator<Item = &'a str>,
    ) -> BTreeSet<PathBuf> {
        let modified = Path::new(TMP).metadata().and_then(|it| it.modified()).ok();
        // A file's time lags by up to a tick, so a listing of a folder that has just changed is not kept.
        let is_settled = |at: &SystemTime| at.elapsed().is_ok_and(|age| age.as_millis() > 20);
        if self.listed_at.is_none() || self.listed_at != modified {
            (self.listed, self.listed_at) = (list(), modified.filter(is_settled));
        }
        let mut mentions =
            line.split(TMP).skip(1).map(|rest| rest.split_whitespace().next().unwrap_or_default());
        let names_one =
            |word: &str| word.len() > 1 && word.starts_with('/') && !word.contains(['*', '?', '$']);
        self.wants_many |= mentions.any(|word| !names_one(word));
        let texts: Vec<_> = values.filter(|value| value.contains(TMP)).collect();
        let is_named = |entry: &&PathBuf| {
            let (path, name) = (entry.to_string_lossy(), entry.file_name().unwrap_or_default());
            (line.contains(TMP) && line.contains(&*name.to_string_lossy()))
                || texts.iter().any(|text| text.contains(&*path))
        };
        self.named.extend(self.listed.iter().filter(is_named).take(MANY).cloned());
        let newest = self.listed.iter().take(if self.wants_many { MANY } else { FEW });
        newest.chain(&self.named).cloned().collect()
    }
}

/// Those that the user can read.
fn list() -> Vec<PathBuf> {
    let entries = Path::new(TMP).read_dir().into_iter().flatten().flatten();
    let dated = entries.filter_map(|entry| {
        let path = Some(entry.path()).filter(|path| path.to_str().is_some())?;
        let file = path.metadata().ok().filter(|file| file.is_file() || file.is_dir())?;
        rustix::fs::access(&path, rustix::fs::Access::READ_OK).ok()?;
        Some((Reverse((file.ctime(), file.ctime_nsec())), path))
    });
    BTreeSet::from_iter(dated).into_iter().map(|(_, path)| path).collect()
}

pub(super) fn is_mount_point(file: &Metadata) -> bool {
    file.mode() & 0o7777 == MOUNT_POINT_MODE
}

impl Temporary {
    /// Makes the place where an entry of the real `/tmp` is mounted. If the session has an entry of that
    /// name, that is renamed.
    pub(crate) fn make_mount_point(&self, entry: &Path) -> io::Result<()> {
        let place = self.slash_tmp().join(entry.file_name().unwrap_or_default());
        match place.symlink_metadata() {
            Ok(file) if is_mount_point(&file) && file.is_dir() == entry.is_dir() => return Ok(()),
            Ok(file) if is_mount_point(&file) => remove(&place)?,
            Ok(_) => fs::rename(&place, place.with_added_extension("own"))?,
            Err(_) => {}
        }
        let made = match entry.is_dir() {
            true => DirBuilder::new().mode(MOUNT_POINT_MODE).create(place),
            false => File::options()
                .write(true)
                .create_new(true)
                .mode(MOUNT_POINT_MODE)
                .open(place)
                .map(drop),
        };
        // A job of the session may be starting too.
        made.or_else(
            |error| if error.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(error) },
        )
    }

    /// Removes them all, which no sandbox may still be using.
    pub(super) fn remove_mount_points(&self) {
        for entry in self.slash_tmp().read_dir().into_iter().flatten().flatten() {
            if entry.metadata().is_ok_and(|file| is_mount_point(&file)) {
                let _ = remove(&entry.path());
            }
        }
    }
}

fn remove(place: &Path) -> io::Result<()> {
    if place.is_dir() { fs::remove_dir(place) } else { fs::remove_file(place) }
}
