//! Shows the user's entries of `/tmp` inside the session's, by mounting each on an empty file or folder.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder, File, Metadata};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use super::{TMP, Temporary};
use crate::layout::Layout;
use crate::paths::Identity;

/// No other file has this mode.
const MOUNT_POINT_MODE: u32 = 0o1000;

/// Each mount adds about 0.2 ms to the start of a sandbox. So a turn gets only the newest few entries,
/// until one of its commands speaks of `/tmp`. It always gets those that a command names.
const FEW: usize = 8;
const MANY: usize = 256;

/// The entries that the commands of one turn get. A change means a new sandbox, so they are looked at
/// again only for a command that speaks of `/tmp`.
#[derive(Default)]
pub(crate) struct UserEntries(Option<BTreeMap<PathBuf, Option<Identity>>>);

impl UserEntries {
    /// Each with the file that it was when it was chosen. `values` are those of the command's variables.
    pub fn for_command<'a>(
        &mut self,
        line: &str,
        values: impl Iterator<Item = &'a str>,
        layout: &Layout,
        temporary: &Temporary,
    ) -> BTreeMap<PathBuf, Option<Identity>> {
        if let Some(chosen) = self.0.as_ref().filter(|_| !line.contains(TMP)) {
            return chosen.clone();
        }
        let mut mentions =
            line.split(TMP).skip(1).map(|rest| rest.split(char::is_whitespace).next());
        let names_one =
            |word: &str| word.len() > 1 && word.starts_with('/') && !word.contains(['*', '?', '$']);
        let newest = match self.0 {
            _ if mentions.any(|word| !word.is_some_and(names_one)) => MANY,
            Some(_) => 0,
            None => FEW,
        };
        let (before, texts) = (
            self.0.take().unwrap_or_default(),
            Vec::from_iter(values.filter(|it| it.contains(TMP))),
        );
        let is_named = |entry: &Path| {
            let (path, name) = (entry.to_string_lossy(), entry.file_name().unwrap_or_default());
            (line.contains(TMP) && line.contains(&*name.to_string_lossy()))
                || texts.iter().any(|text| text.contains(&*path))
        };
        // A link is mounted as what it leads to, where nothing could be hidden again.
        let is_harmless = |target: PathBuf| {
            let sessions = temporary.parent();
            !layout.visibility.hides_part_of(&target)
                && !target.starts_with(sessions)
                && !sessions.starts_with(target)
        };
        let wanted = list()
            .into_iter()
            .enumerate()
            .filter(|(at, it)| *at < newest || before.contains_key(it) || is_named(it));
        let chosen = wanted.map(|(_, entry)| entry).filter(|entry| {
            !layout.hides(entry)
                && temporary.in_place_of(entry).is_none()
                && (!entry.is_symlink() || entry.canonicalize().is_ok_and(is_harmless))
        });
        self.0.insert(chosen.map(|entry| (entry.clone(), Identity::at(&entry))).collect()).clone()
    }
}

/// Those that the user can read, the newest first.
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

    /// Removes those of the user's entries that `is_meant` accepts, from each sandbox that has them.
    pub(super) fn remove_mount_points(&self, is_meant: impl Fn(&Path) -> bool) {
        for entry in self.slash_tmp().read_dir().into_iter().flatten().flatten() {
            if entry.metadata().is_ok_and(|file| is_mount_point(&file))
                && is_meant(&Path::new(TMP).join(entry.file_name()))
            {
                let _ = remove(&entry.path());
            }
        }
    }
}

fn remove(place: &Path) -> io::Result<()> {
    if place.is_dir() { fs::remove_dir(place) } else { fs::remove_file(place) }
}
