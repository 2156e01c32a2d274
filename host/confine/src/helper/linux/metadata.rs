//! Changes a file's mode, owner, times or attributes for a command, if it could write that file.
//!
//! Landlock does not guard these, and a filter cannot see which file is meant. So the broker opens the
//! file, checks where that handle is, and changes it through the handle.

use std::ffi::{CString, OsStr};
use std::fs::{self, File, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt};
use std::path::Path;

use libc::{AT_EMPTY_PATH, AT_FDCWD, AT_SYMLINK_NOFOLLOW};
use rustix::fs::{AtFlags, CWD, OFlags, Timespec, Timestamps, XattrFlags};
use rustix::io::Errno;

use super::caller::{Caller, path_of};
use crate::layout::Layout;
use crate::paths::Identity;

const LARGEST_ATTRIBUTE: u64 = 64 * 1024;
// These have one number on every architecture, and libc does not name them on all.
pub const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;
const FILE_SETATTR: i64 = 469;

/// How a call's first arguments name its file.
#[derive(Clone, Copy)]
enum Target {
    Path,
    Link,
    Descriptor,
    /// A folder and a path, with flags at this place if the call has any.
    At(Option<usize>),
}

/// What its next arguments ask for.
#[derive(Clone, Copy)]
enum Kind {
    Mode,
    Owner,
    Times,
    SetAttribute,
    RemoveAttribute,
}

const CALLS: &[(i64, Target, Kind)] = &[
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chmod, Target::Path, Kind::Mode),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_chown, Target::Path, Kind::Owner),
    #[cfg(target_arch = "x86_64")]
    (libc::SYS_lchown, Target::Link, Kind::Owner),
    (libc::SYS_fchmod, Target::Descriptor, Kind::Mode),
    (libc::SYS_fchmodat, Target::At(None), Kind::Mode),
    (FCHMODAT2, Target::At(Some(3)), Kind::Mode),
    (libc::SYS_fchown, Target::Descriptor, Kind::Owner),
    (libc::SYS_fchownat, Target::At(Some(4)), Kind::Owner),
    (libc::SYS_utimensat, Target::At(Some(3)), Kind::Times),
    (libc::SYS_setxattr, Target::Path, Kind::SetAttribute),
    (libc::SYS_lsetxattr, Target::Link, Kind::SetAttribute),
    (libc::SYS_fsetxattr, Target::Descriptor, Kind::SetAttribute),
    (libc::SYS_removexattr, Target::Path, Kind::RemoveAttribute),
    (libc::SYS_lremovexattr, Target::Link, Kind::RemoveAttribute),
    (libc::SYS_fremovexattr, Target::Descriptor, Kind::RemoveAttribute),
];

/// Other ways to the same changes, too old or too new for C libraries to rely on.
pub const UNBROKERED: &[i64] = &[
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utime,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_utimes,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_futimesat,
    SETXATTRAT,
    REMOVEXATTRAT,
    FILE_SETATTR,
];

pub fn calls() -> impl Iterator<Item = i64> {
    CALLS.iter().map(|&(number, ..)| number)
}

/// Those that change more than a file's times.
pub fn permission_calls() -> impl Iterator<Item = i64> {
    calls().filter(|&number| number != libc::SYS_utimensat)
}

pub struct Request {
    file: File,
    change: Change,
}

enum Change {
    Mode(u32),
    Owner(u32, u32),
    Times(Timestamps),
    SetAttribute(CString, Vec<u8>, XattrFlags),
    RemoveAttribute(CString),
}

impl Request {
    pub fn read(call: &libc::seccomp_notif) -> io::Result<Self> {
        let known = CALLS.iter().find(|(number, ..)| *number == i64::from(call.data.nr));
        let (&(_, target, kind), arguments) = (known.ok_or(Errno::NOSYS)?, &call.data.args);
        let caller = Caller::of(call);
        let [first, second, ..] = *arguments;
        let open = |folder, pointer, flags| open(&caller, folder, pointer, flags);
        let (file, taken) = match target {
            Target::Path => (open(AT_FDCWD, first, 0)?, 1),
            Target::Link => (open(AT_FDCWD, first, AT_SYMLINK_NOFOLLOW)?, 1),
            Target::Descriptor => (caller.descriptor(first as i32)?, 1),
            // This is `futimens`.
            Target::At(_) if second == 0 && matches!(kind, Kind::Times) => {
                (caller.descriptor(first as i32)?, 2)
            }
            Target::At(flags) => {
                (open(first as i32, second, flags.map_or(0, |at| arguments[at] as i32))?, 2)
            }
        };
        Ok(Self { file, change: Change::read(kind, &arguments[taken..], &caller)? })
    }

    pub fn perform(self, layout: &Layout) -> io::Result<()> {
        if !self.is_allowed(layout)? {
            return Err(Errno::PERM.into());
        }
        let path = path_of(&self.file);
        match self.change {
            Change::Mode(mode) => fs::set_permissions(path, Permissions::from_mode(mode))?,
            Change::Owner(user, group) => std::os::unix::fs::chown(path, Some(user), Some(group))?,
            Change::Times(times) => rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())?,
            Change::SetAttribute(name, value, flags) => {
                rustix::fs::setxattr(path, name, &value, flags)?
            }
            Change::RemoveAttribute(name) => rustix::fs::removexattr(path, name)?,
        }
        Ok(())
    }

    fn is_allowed(&self, layout: &Layout) -> io::Result<bool> {
        let (file, place) = (self.file.metadata()?, fs::read_link(path_of(&self.file))?);
        let is_nameless = file.nlink() == 0 || place.is_relative();
        // As in `touch /dev/null`.
        let is_harmless =
            file.file_type().is_char_device() && matches!(self.change, Change::Times(_));
        // In another mount namespace, the same words can name another file.
        let is_there = || Identity::at(&place) == Some(Identity::of(&file));
        Ok(is_nameless || is_harmless || (layout.is_writable(&place) && is_there()))
    }
}

fn open(caller: &Caller, folder: i32, pointer: u64, flags: i32) -> io::Result<File> {
    let path = caller.read_text(pointer)?;
    if path.is_empty() && flags & AT_EMPTY_PATH != 0 {
        return caller.descriptor(folder);
    }
    let flags = if flags & AT_SYMLINK_NOFOLLOW == 0 { OFlags::empty() } else { OFlags::NOFOLLOW };
    caller.open_at(folder, Path::new(OsStr::from_bytes(path.as_bytes())), flags)
}

impl Change {
    fn read(kind: Kind, arguments: &[u64], caller: &Caller) -> io::Result<Self> {
        Ok(match kind {
            Kind::Mode => Self::Mode(arguments[0] as u32),
            Kind::Owner => Self::Owner(arguments[0] as u32, arguments[1] as u32),
            Kind::Times => Self::Times(read_times(caller, arguments[0])?),
            Kind::SetAttribute if arguments[2] > LARGEST_ATTRIBUTE => {
                return Err(Errno::TOOBIG.into());
            }
            Kind::SetAttribute => Self::SetAttribute(
                caller.read_text(arguments[0])?,
                caller.read(arguments[1], arguments[2] as usize)?,
                XattrFlags::from_bits_retain(arguments[3] as u32),
            ),
            Kind::RemoveAttribute => Self::RemoveAttribute(caller.read_text(arguments[0])?),
        })
    }
}

/// Two `timespec`s, or a null pointer for the present.
fn read_times(caller: &Caller, pointer: u64) -> io::Result<Timestamps> {
    let mut words = [0, libc::UTIME_NOW, 0, libc::UTIME_NOW];
    if pointer != 0 {
        let bytes = caller.read(pointer, size_of_val(&words))?;
        for (word, bytes) in words.iter_mut().zip(bytes.as_chunks().0) {
            *word = i64::from_ne_bytes(*bytes);
        }
    }
    let time = |at: usize| Timespec { tv_sec: words[at], tv_nsec: words[at + 1] };
    Ok(Timestamps { last_access: time(0), last_modification: time(2) })
}
