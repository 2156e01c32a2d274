//! A name in a folder that is held open.
//!
//! The journal is not confined, and commands may run beside it. So it follows no link on its way to a
//! path, or a link that was swapped in could have it copy a secret or write outside the roots.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::path::{Component, Path, PathBuf};

use rustix::fs::{AtFlags, FileType, Mode, OFlags, Stat, XattrFlags};
use rustix::io::Errno;

use crate::state::State;

#[cfg(target_os = "linux")]
const FOLDER: OFlags = OFlags::PATH.union(OFlags::DIRECTORY).union(OFlags::CLOEXEC);
#[cfg(not(target_os = "linux"))]
const FOLDER: OFlags = OFlags::DIRECTORY.union(OFlags::CLOEXEC);

/// Linux's own limit.
const MOST_LINKS: usize = 40;

pub struct Spot {
    path: PathBuf,
    pub(crate) folder: OwnedFd,
    /// What was there when it was found.
    stat: Option<Stat>,
}

/// Opens the folder at an absolute path that has no link and no `..` in it, and fails on any other.
pub fn open_folder(path: &Path) -> io::Result<OwnedFd> {
    #[cfg(target_os = "linux")]
    {
        let no_links = rustix::fs::ResolveFlags::NO_SYMLINKS;
        match rustix::fs::openat2(rustix::fs::CWD, path, FOLDER, Mode::empty(), no_links) {
            // An old kernel, or a container that does not know the call.
            Err(Errno::NOSYS | Errno::PERM) => {}
            Err(Errno::LOOP) => return Err(Errno::NOTDIR.into()),
            opened => return Ok(opened?),
        }
    }
    let top = rustix::fs::open("/", FOLDER, Mode::empty())?;
    path.iter().skip(1).try_fold(top, |folder, name| {
        Ok(rustix::fs::openat(folder, name, FOLDER | OFlags::NOFOLLOW, Mode::empty())?)
    })
}

impl Spot {
    /// `path` is canonical but for its last part. None if its folder is not there.
    pub fn find(path: &Path) -> io::Result<Option<Self>> {
        Self::find_beside(path, None)
    }

    /// Like [`Spot::find`], and quicker if `neighbour` lies in the same folder.
    pub(crate) fn find_beside(path: &Path, neighbour: Option<Self>) -> io::Result<Option<Self>> {
        let (Some(parent), Some(name)) = (path.parent(), path.file_name()) else { return Ok(None) };
        let open = neighbour.filter(|it| it.path.parent() == Some(parent)).map(|it| it.folder);
        let folder = match open.map_or_else(|| open_folder(parent), Ok) {
            Err(error) if is_missing(&error) => return Ok(None),
            opened => opened?,
        };
        let stat = match rustix::fs::statat(&folder, name, AtFlags::SYMLINK_NOFOLLOW) {
            Err(Errno::NOENT) => None,
            found => Some(found?),
        };
        Ok(Some(Self { path: path.to_owned(), folder, stat }))
    }

    /// Where a system call on an absolute path would land. None if it leads nowhere.
    pub fn resolve(path: &Path, follows_last_link: bool) -> Option<Self> {
        let mut path: PathBuf = path.components().collect();
        for _ in 0..MOST_LINKS {
            let is_plain = path.components().all(|part| part != Component::ParentDir);
            let spot = match is_plain.then(|| Self::find(&path).ok().flatten()).flatten() {
                Some(spot) => spot,
                None => Self::find(&canonical_but_for_name(&path)?).ok()??,
            };
            if !follows_last_link || spot.kind() != Some(FileType::Symlink) {
                return Some(spot);
            }
            path = spot.path.with_file_name(spot.link_target().ok()?).components().collect();
        }
        None
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    pub(crate) fn state(&self) -> io::Result<State> {
        self.stat.as_ref().map_or(Ok(State::Absent), |stat| State::of(stat, || self.link_target()))
    }

    /// Never waits, as it would for a pipe that has taken the file's place.
    pub fn open(&self, flags: OFlags) -> io::Result<File> {
        let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.folder, self.name(), flags, Mode::RUSR | Mode::WUSR)?.into())
    }

    pub fn is_file(&self) -> bool {
        self.kind() == Some(FileType::RegularFile)
    }

    fn kind(&self) -> Option<FileType> {
        self.stat.as_ref().map(|stat| FileType::from_raw_mode(stat.st_mode))
    }

    fn link_target(&self) -> io::Result<PathBuf> {
        let target = rustix::fs::readlinkat(&self.folder, self.name(), Vec::new())?;
        Ok(OsString::from_vec(target.into_bytes()).into())
    }
}

fn canonical_but_for_name(path: &Path) -> Option<PathBuf> {
    match path.file_name() {
        Some(name) => Some(path.parent()?.canonicalize().ok()?.join(name)),
        None => path.canonicalize().ok(),
    }
}

fn is_missing(error: &io::Error) -> bool {
    matches!(Errno::from_io_error(error), Some(Errno::NOENT | Errno::NOTDIR | Errno::LOOP))
}

/// These hold access control lists too. Some are the system's alone to set, and some file systems
/// have none, so a failure is not the write's.
pub fn copy_extended_attributes(from: &File, to: &File) {
    use rustix::fs::{fgetxattr, flistxattr, fsetxattr};
    const LARGEST: usize = 64 * 1024;
    let (mut names, mut value) = (vec![0u8; LARGEST], vec![0u8; LARGEST]);
    let listed = flistxattr(from, &mut names[..]).unwrap_or(0);
    for name in names[..listed].split(|&byte| byte == 0).filter(|name| !name.is_empty()) {
        if let Ok(length) = fgetxattr(from, name, &mut value[..]) {
            let _ = fsetxattr(to, name, &value[..length], XattrFlags::empty());
        }
    }
}
