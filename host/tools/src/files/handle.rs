//! Opens exactly the path that was checked.
//!
//! A checked path is resolved: it has no symlink and no `..`. It is opened in a way that
//! refuses links, so a link swapped in since the check is an error. It
//! leads neither out of a root nor to a protected place inside one.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, ErrorKind, Read};
use std::path::Path;

use cap_fs_ext::{DirExt, FollowSymlinks, OpenOptionsFollowExt, OpenOptionsSyncExt};
use cap_std::fs::{Dir, FileType, FileTypeExt, OpenOptions};
use sideroom_journal::Effect;

use super::recording::Recording;

pub fn open_folder(resolved: &Path) -> io::Result<Dir> {
    Ok(Dir::from_std_file(sideroom_journal::open_folder(resolved)?.into()))
}

/// Opens a folder, making the parts of it that are missing beneath `root`.
pub fn create_folder(resolved: &Path, root: &Path, recording: &mut Recording) -> io::Result<Dir> {
    match open_folder(resolved) {
        Err(error)
            if error.kind() == ErrorKind::NotFound
                && resolved != root
                && resolved.starts_with(root) =>
        {
            let (parent, name) = split(resolved)?;
            let folder = create_folder(parent, root, recording)?;
            recording.before(resolved, Effect::CreateFolder, None)?;
            match folder.create_dir(name) {
                Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
                _ => sync_folder(&folder),
            }
            folder.open_dir_nofollow(name)
        }
        opened => opened,
    }
}

/// Makes a new name durable. The change has been made by now, and some file systems cannot sync a
/// folder, so a failure is not the write's.
pub fn sync_folder(folder: &Dir) {
    let _ = folder.open(".").and_then(|folder| folder.sync_all());
}

pub fn split(resolved: &Path) -> io::Result<(&Path, &OsStr)> {
    resolved.parent().zip(resolved.file_name()).ok_or_else(|| ErrorKind::IsADirectory.into())
}

pub fn open_to_read(resolved: &Path) -> io::Result<(File, u64)> {
    let (folder, name) = split(resolved)?;
    open_regular(&open_folder(folder)?, name, OpenOptions::new().read(true))
}

/// The file that has this name now, if there is one, and its size.
pub fn open_to_change(folder: &Dir, name: &OsStr) -> io::Result<Option<(File, u64)>> {
    let existing =
        if_present(open_regular(folder, name, OpenOptions::new().read(true).write(true)))?;
    // Checked by hand, because the superuser may open any file.
    if let Some((file, _)) = &existing
        && file.metadata()?.permissions().readonly()
    {
        return Err(ErrorKind::PermissionDenied.into());
    }
    Ok(existing)
}

/// Gives a regular file and its size, and never waits or wakes a device on the way.
fn open_regular(folder: &Dir, name: &OsStr, options: &mut OpenOptions) -> io::Result<(File, u64)> {
    require_regular(folder.symlink_metadata(name)?.file_type())?;
    open_listed(folder, name, options)
}

/// As [`open_regular`], for a name that a listing has just shown to be a regular file.
pub fn open_listed(
    folder: &Dir,
    name: &OsStr,
    options: &mut OpenOptions,
) -> io::Result<(File, u64)> {
    let file = folder.open_with(name, options.follow(FollowSymlinks::No).nonblock(true))?;
    let metadata = file.metadata()?;
    require_regular(metadata.file_type())?;
    Ok((file.into_std(), metadata.len()))
}

fn require_regular(kind: FileType) -> io::Result<()> {
    let what = match kind {
        _ if kind.is_file() => return Ok(()),
        _ if kind.is_dir() => return Err(ErrorKind::IsADirectory.into()),
        _ if kind.is_symlink() => "a symlink that was not there a moment ago",
        _ if kind.is_fifo() => "a named pipe (FIFO)",
        _ if kind.is_socket() => "a socket",
        _ => "a device",
    };
    let message = format!("it is {what}, and this tool takes only regular files");
    Err(io::Error::new(ErrorKind::InvalidInput, message))
}

/// None if it has more than `most` bytes. `size` only spares reading them: a file can grow.
pub fn read_whole(file: impl Read, size: u64, most: usize) -> io::Result<Option<Vec<u8>>> {
    if size > most as u64 {
        return Ok(None);
    }
    let mut content = Vec::with_capacity(size as usize);
    file.take((most as u64).saturating_add(1)).read_to_end(&mut content)?;
    Ok((content.len() <= most).then_some(content))
}

pub fn if_present<T>(opened: io::Result<T>) -> io::Result<Option<T>> {
    match opened {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        opened => opened.map(Some),
    }
}

/// The cause of a failure, with the fix where there is an obvious one.
pub fn explain(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "it does not exist; check the path, or find it with glob".into(),
        ErrorKind::IsADirectory => "it is a folder; name a file, or list it with glob".into(),
        ErrorKind::NotADirectory => "a part of the path is not a folder".into(),
        ErrorKind::PermissionDenied => "its permissions, or its folder's, forbid that".into(),
        _ => error.to_string(),
    }
}
