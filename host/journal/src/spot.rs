//! A name in a folder that is held open.
//!
//! The journal is not confined, and commands may run beside it. So it follows no link on its way to a
//! path, or a link that was swapped in could have it copy a secret or write outside the roots.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;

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
    pub(crate) folder: Arc<OwnedFd>,
    /// What was there at the first look.
    stat: OnceCell<Result<Stat, Errno>>,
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

/// Finds spots, and is quicker for one in the same folder as the last. It holds that folder open, so
/// keep one only for a moment.
#[derive(Default)]
pub struct Finder {
    last_folder: Option<(OsString, Arc<OwnedFd>)>,
}

impl Finder {
    /// `path` is canonical but for its last part. None if its folder is not there.
    pub fn find(&mut self, path: impl Into<PathBuf>) -> io::Result<Option<Spot>> {
        let path = path.into();
        let Some(parent) = path.parent().filter(|_| path.file_name().is_some()) else {
            return Ok(None);
        };
        let folder = match self.last_folder.take().filter(|(last, _)| last == parent.as_os_str()) {
            Some(open) => open,
            None => match open_folder(parent) {
                Err(error) if is_missing(&error) => return Ok(None),
                opened => (parent.into(), opened?.into()),
            },
        };
        let folder = self.last_folder.insert(folder).1.clone();
        Ok(Some(Spot { path, folder, stat: OnceCell::new() }))
    }

    /// Where a system call on an absolute path would land. None if it leads nowhere.
    pub fn resolve(&mut self, path: &Path, follows_last_link: bool) -> Option<Spot> {
        let mut path = Cow::Borrowed(path);
        for _ in 0..MOST_LINKS {
            let spot = match plain(&path).and_then(|plain| self.find(plain).ok().flatten()) {
                Some(spot) => spot,
                None => self.find(canonical_but_for_name(&path)?).ok()??,
            };
            if !follows_last_link || spot.kind() != Some(FileType::Symlink) {
                return Some(spot);
            }
            path = spot.path.with_file_name(spot.link_target().ok()?).into();
        }
        None
    }
}

impl Spot {
    /// As [`Finder::find`].
    pub fn find(path: &Path) -> io::Result<Option<Self>> {
        Finder::default().find(path)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) fn look_again(&mut self) {
        self.stat.take();
    }

    pub fn folder(&self) -> &OwnedFd {
        &self.folder
    }

    pub fn name(&self) -> &OsStr {
        self.path.file_name().unwrap_or_default()
    }

    pub(crate) fn state(&self) -> io::Result<State> {
        match self.stat() {
            Err(Errno::NOENT) => Ok(State::Absent),
            found => State::of(found?, || self.link_target()),
        }
    }

    /// Never waits, as it would for a pipe that has taken the file's place.
    pub fn open(&self, flags: OFlags) -> io::Result<File> {
        let flags = flags | OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC;
        Ok(rustix::fs::openat(&self.folder, self.name(), flags, Mode::RUSR | Mode::WUSR)?.into())
    }

    pub fn exists(&self) -> bool {
        self.kind().is_some()
    }

    pub fn is_pipe(&self) -> bool {
        self.kind() == Some(FileType::Fifo)
    }

    pub fn is_file(&self) -> bool {
        self.kind() == Some(FileType::RegularFile)
    }

    pub fn is_folder(&self) -> bool {
        self.kind() == Some(FileType::Directory)
    }

    fn stat(&self) -> Result<&Stat, Errno> {
        let look = || rustix::fs::statat(&self.folder, self.name(), AtFlags::SYMLINK_NOFOLLOW);
        self.stat.get_or_init(look).as_ref().map_err(|error| *error)
    }

    fn kind(&self) -> Option<FileType> {
        self.stat().ok().map(|stat| FileType::from_raw_mode(stat.st_mode))
    }

    fn link_target(&self) -> io::Result<PathBuf> {
        let target = rustix::fs::readlinkat(&self.folder, self.name(), Vec::new())?;
        Ok(OsString::from_vec(target.into_bytes()).into())
    }
}

/// Without any `.` or doubled slash. None if it has a `..`, whose meaning depends on links.
fn plain(path: &Path) -> Option<PathBuf> {
    let mut plain = Vec::with_capacity(path.as_os_str().len());
    for name in path.as_os_str().as_bytes().split(|byte| *byte == b'/') {
        match name {
            b".." => return None,
            b"" | b"." => {}
            name => [b"/", name].iter().for_each(|part| plain.extend_from_slice(part)),
        }
    }
    Some(OsString::from_vec(plain).into())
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
