//! Puts new content under a name: atomically, and keeping all else about the file.

use std::fs::{File, Metadata};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{MetadataExt, fchown};
use std::path::Path;

use cap_std::fs::Dir;
use cap_tempfile::TempFile;
use parking_lot::{Mutex, MutexGuard};
use sideroom_journal::{Effect, copy_extended_attributes};

use super::handle::{split, sync_folder};
use super::overwrite::overwrite;
use super::recording::Recording;

/// Without this, two edits of one file would start from the same content and one would be lost.
pub fn lock(path: &Path) -> MutexGuard<'static, ()> {
    static LOCKS: [Mutex<()>; 64] = [const { Mutex::new(()) }; 64];
    let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one(path);
    LOCKS[hash as usize % LOCKS.len()].lock()
}

/// `folder` holds `path`, and `existing` is the file that is there now, open for writing.
pub fn save(
    folder: &Dir,
    path: &Path,
    existing: Option<&File>,
    content: &[u8],
    recording: &mut Recording,
) -> io::Result<()> {
    let (_, name) = split(path)?;
    let mut fresh = match existing {
        None => TempFile::new(folder)?,
        Some(file) => match stand_in_for(folder, file)? {
            Some(fresh) => fresh,
            None => {
                recording.before(path, Effect::Rewrite, Some(content))?;
                return overwrite(folder, name, file, content);
            }
        },
    };
    fresh.write_all(content)?;
    fresh.as_file().sync_all()?;
    recording.before(path, Effect::Replace, Some(content))?;
    fresh.replace(name)?;
    sync_folder(folder);
    Ok(())
}

/// An empty file that can take this one's place unnoticed. There is none if the file has other
/// hard links, if we cannot give a file to its owner, or if its folder takes no new names.
fn stand_in_for<'a>(folder: &'a Dir, file: &File) -> io::Result<Option<TempFile<'a>>> {
    let metadata = file.metadata()?;
    if metadata.nlink() > 1 {
        return Ok(None);
    }
    match TempFile::new(folder).and_then(|fresh| copy_attributes(file, &metadata, fresh)) {
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(None),
        fresh => fresh.map(Some),
    }
}

fn copy_attributes<'a>(
    from: &File,
    metadata: &Metadata,
    fresh: TempFile<'a>,
) -> io::Result<TempFile<'a>> {
    let to = fresh.as_file().try_clone()?.into_std();
    let made = to.metadata()?;
    if (made.uid(), made.gid()) != (metadata.uid(), metadata.gid()) {
        fchown(&to, Some(metadata.uid()), Some(metadata.gid()))?;
    }
    copy_extended_attributes(from, &to);
    to.set_permissions(metadata.permissions())?;
    Ok(fresh)
}
