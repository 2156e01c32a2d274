//! The system calls that name a file, and what each is about to do.

use std::ffi::OsString;
use std::io;
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use libc::{
    AT_FDCWD, AT_SYMLINK_FOLLOW, AT_SYMLINK_NOFOLLOW, O_CREAT, O_EXCL, O_NOFOLLOW, O_PATH, O_RDWR,
    O_TMPFILE, O_TRUNC, O_WRONLY, c_int,
};
use sideroom_journal::{Effect, Finder, Spot};

use super::caller::Caller;
use super::metadata::FCHMODAT2;
use crate::layout::{Layout, Tmp};

/// An open with none of these only reads.
pub const WRITING_FLAGS: [c_int; 4] = [O_WRONLY, O_RDWR, O_CREAT, O_TRUNC];

/// Which of a call's arguments name a file.
#[derive(Clone, Copy)]
enum Name {
    Path(usize),
    /// A folder, and in the next argument a path.
    At(usize),
    Descriptor,
    /// A `sockaddr` and its length, after the socket.
    Address,
}

/// A number is the place of the call's flags.
#[derive(Clone, Copy)]
enum Kind {
    Open(u8),
    /// Its flags are behind a pointer, where no filter sees them.
    OpenHow,
    /// A file is known by its time, so a new one must be recorded like a write.
    Times,
    Creat,
    MakeFolder,
    MakeNode,
    Symlink,
    Bind,
    /// With these flags, or else those that follow its name.
    Remove(Option<c_int>),
    Truncate,
    Chmod(Option<usize>),
    Rename(Name, Option<usize>),
    Link(Name, Option<usize>),
}

use Effect::{Create, CreateFolder, Permissions, Remove, Rewrite, Write};
use Name::{At, Descriptor};

/// Newer architectures have only the calls that take a folder.
#[cfg(target_arch = "x86_64")]
const OLD_CALLS: &[(i64, Name, Kind)] = &[
    (libc::SYS_open, Name::Path(0), Kind::Open(1)),
    (libc::SYS_creat, Name::Path(0), Kind::Creat),
    (libc::SYS_unlink, Name::Path(0), Kind::Remove(Some(0))),
    (libc::SYS_rmdir, Name::Path(0), Kind::Remove(Some(libc::AT_REMOVEDIR))),
    (libc::SYS_mkdir, Name::Path(0), Kind::MakeFolder),
    (libc::SYS_mknod, Name::Path(0), Kind::MakeNode),
    (libc::SYS_symlink, Name::Path(1), Kind::Symlink),
    (libc::SYS_chmod, Name::Path(0), Kind::Chmod(None)),
    (libc::SYS_rename, Name::Path(0), Kind::Rename(Name::Path(1), None)),
    (libc::SYS_link, Name::Path(0), Kind::Link(Name::Path(1), None)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_CALLS: &[(i64, Name, Kind)] = &[];

const CALLS: &[(i64, Name, Kind)] = &[
    (libc::SYS_openat, At(0), Kind::Open(2)),
    (libc::SYS_openat2, At(0), Kind::OpenHow),
    (libc::SYS_truncate, Name::Path(0), Kind::Truncate),
    (libc::SYS_unlinkat, At(0), Kind::Remove(None)),
    (libc::SYS_mkdirat, At(0), Kind::MakeFolder),
    (libc::SYS_mknodat, At(0), Kind::MakeNode),
    (libc::SYS_symlinkat, At(1), Kind::Symlink),
    (libc::SYS_utimensat, At(0), Kind::Times),
    (libc::SYS_fchmod, Descriptor, Kind::Chmod(None)),
    (libc::SYS_fchmodat, At(0), Kind::Chmod(None)),
    (FCHMODAT2, At(0), Kind::Chmod(Some(3))),
    // An access control list sets the mode too, and some programs copy a folder's mode only in that way.
    (libc::SYS_setxattr, Name::Path(0), Kind::Chmod(None)),
    #[cfg(not(target_arch = "riscv64"))]
    (libc::SYS_renameat, At(0), Kind::Rename(At(2), None)),
    (libc::SYS_renameat2, At(0), Kind::Rename(At(2), Some(4))),
    (libc::SYS_linkat, At(0), Kind::Link(At(2), Some(4))),
    (libc::SYS_bind, Name::Address, Kind::Bind),
];

pub struct FileCall {
    pub action: Action,
    pub operation: Operation,
    /// One path, or a source and a target. Each is absolute, and has whether its last link is followed.
    names: Vec<(PathBuf, bool)>,
}

#[derive(Clone, Copy)]
pub enum Action {
    Change(Effect),
    Rename,
    Exchange,
    Link,
}

/// What it takes to make the call in the command's place.
#[derive(Clone, Copy, PartialEq)]
pub enum Operation {
    Open {
        flags: c_int,
        mode: u32,
    },
    MakeFolder(u32),
    MakeNode(u32),
    /// A pointer to the target.
    Symlink(u64),
    /// The socket.
    Bind(c_int),
    Remove(u32),
    Truncate(u64),
    Rename(u32),
    Link,
    /// The broker makes these.
    Metadata,
}

/// A call that only reads, runs or enters what it names.
pub struct ReadCall {
    pub folder: c_int,
    /// A pointer.
    pub path: u64,
    /// Set for an open.
    pub flags: Option<c_int>,
    pub changes_folder: bool,
}

impl ReadCall {
    pub fn of(call: &libc::seccomp_data) -> Option<Self> {
        let (number, arguments) = (super::native_number(call)?, &call.args);
        let changes_folder = number == libc::SYS_chdir;
        if changes_folder || number == libc::SYS_execve {
            return Some(Self {
                folder: AT_FDCWD,
                path: arguments[0],
                flags: None,
                changes_folder,
            });
        }
        let (_, name, Kind::Open(at)) = known(number)? else { return None };
        let (flags, path) = (arguments[usize::from(at)] as c_int, arguments[usize::from(at) - 1]);
        let folder = if matches!(name, At(_)) { arguments[0] as c_int } else { AT_FDCWD };
        let only_reads = WRITING_FLAGS.iter().all(|flag| flags & flag == 0) && flags & O_PATH == 0;
        only_reads.then_some(Self { folder, path, flags: Some(flags), changes_folder })
    }
}

fn known(number: i64) -> Option<(i64, Name, Kind)> {
    CALLS.iter().chain(OLD_CALLS).find(|(known, ..)| *known == number).copied()
}

/// When the listener must hear of a call.
pub enum When {
    Always,
    /// It depends on the flags in this argument.
    Opening(u8),
    TmpIsLent,
    /// This argument is not null. Without a path, the call is about a file that is open, as a rule for writing.
    GivenPath(u8),
}

pub fn calls() -> impl Iterator<Item = (i64, When)> {
    CALLS.iter().chain(OLD_CALLS).map(|(number, _, kind)| match kind {
        Kind::Open(flags_at) => (*number, When::Opening(*flags_at)),
        Kind::Bind => (*number, When::TmpIsLent),
        Kind::Times => (*number, When::GivenPath(1)),
        _ => (*number, When::Always),
    })
}

/// Whether it is an open that fails, rather than waits, if its file is leased.
pub fn is_impatient_open(call: &libc::seccomp_data) -> bool {
    calls().any(|(number, when)| {
        number == i64::from(call.nr) && matches!(when, When::Opening(at) if call.args[usize::from(at)] as c_int & libc::O_NONBLOCK != 0)
    })
}

impl FileCall {
    /// None if it changes no file.
    pub fn read(call: &libc::seccomp_notif, caller: &Caller) -> io::Result<Option<Self>> {
        let Some((_, name, kind)) = known(call.data.nr.into()) else { return Ok(None) };
        let arguments = &call.data.args;
        let path_of = |name| {
            let (folder, pointer) = match name {
                Name::Path(at) => (AT_FDCWD, arguments[at]),
                At(at) => (arguments[at] as c_int, arguments[at + 1]),
                Descriptor => return caller.absolute(arguments[0] as c_int, Path::new("")),
                Name::Address => return socket_path(caller, arguments),
            };
            let path = caller.absolute(
                folder,
                OsString::from_vec(caller.read_text(pointer)?.into_bytes()).as_ref(),
            )?;
            let fits = path.as_os_str().len() < libc::PATH_MAX as usize;
            if fits { Ok(path) } else { Err(io::ErrorKind::InvalidFilename.into()) }
        };
        let has = |at: Option<usize>, flag: c_int| {
            at.is_some_and(|at| arguments[at] as c_int & flag != 0)
        };
        // Its first two arguments after the name.
        let after = match name {
            Name::Path(at) => at + 1,
            At(at) => at + 2,
            Descriptor | Name::Address => 1,
        };
        let (next, second) = (arguments[after], arguments[after + 1]);
        let open = |flags: c_int, mode: u64| {
            effect_of_open(flags).map(|(effect, follows)| {
                (effect, follows, Operation::Open { flags, mode: mode as u32 })
            })
        };
        let change = match kind {
            Kind::Open(_) => open(next as c_int, second),
            Kind::Creat => open(O_CREAT | O_WRONLY | O_TRUNC, next),
            Kind::OpenHow => {
                let how = caller.read(next, 2 * size_of::<u64>())?;
                let [flags, mode] = [0, 1].map(|at| u64::from_ne_bytes(how.as_chunks().0[at]));
                open(flags as c_int, mode)
            }
            Kind::Times if arguments[1] == 0 => None,
            Kind::Times => Some((Rewrite, !has(Some(3), AT_SYMLINK_NOFOLLOW), Operation::Metadata)),
            Kind::MakeFolder => Some((CreateFolder, false, Operation::MakeFolder(next as u32))),
            Kind::MakeNode => Some((Create, false, Operation::MakeNode(next as u32))),
            Kind::Symlink => Some((Create, false, Operation::Symlink(arguments[0]))),
            Kind::Bind => Some((Create, false, Operation::Bind(arguments[0] as c_int))),
            Kind::Remove(flags) => {
                Some((Remove, false, Operation::Remove(flags.unwrap_or(next as c_int) as u32)))
            }
            Kind::Truncate => Some((Rewrite, true, Operation::Truncate(next))),
            Kind::Chmod(flags) => {
                let follows_link = !matches!(name, Descriptor) && !has(flags, AT_SYMLINK_NOFOLLOW);
                Some((Permissions, follows_link, Operation::Metadata))
            }
            Kind::Rename(to, flags) => {
                let is_exchange = has(flags, libc::RENAME_EXCHANGE as c_int);
                return Ok(Some(Self {
                    action: if is_exchange { Action::Exchange } else { Action::Rename },
                    operation: Operation::Rename(flags.map_or(0, |at| arguments[at] as u32)),
                    names: vec![(path_of(name)?, false), (path_of(to)?, false)],
                }));
            }
            Kind::Link(to, flags) => {
                let names =
                    vec![(path_of(name)?, has(flags, AT_SYMLINK_FOLLOW)), (path_of(to)?, false)];
                return Ok(Some(Self { action: Action::Link, operation: Operation::Link, names }));
            }
        };
        let Some((effect, follows_link, operation)) = change else { return Ok(None) };
        let names = vec![(path_of(name)?, follows_link)];
        Ok(Some(Self { action: Action::Change(effect), operation, names }))
    }

    /// As [`FileCall::resolve`], but it follows links as the command would, where its mounts may make that
    /// differ from the keeper's way.
    pub fn resolve_for(
        &mut self,
        caller: &Caller,
        layout: &Layout,
        finder: &mut Finder,
    ) -> Option<Vec<Spot>> {
        let has_mounts = !layout.mounts.is_empty() || matches!(layout.tmp, Tmp::Mounted(_));
        let resolve = |(path, follows_link): &mut (PathBuf, bool)| {
            let spot = finder.resolve(path, *follows_link);
            let is_direct = || {
                spot.as_ref().is_some_and(|it| it.path() == path)
                    && layout.writable.iter().any(|root| path.starts_with(root))
                    && !layout.mounts.keys().any(|cache| path.starts_with(cache))
            };
            if !has_mounts || is_direct() || path.starts_with("/proc") || path.starts_with("/dev") {
                return spot;
            }
            (*path, *follows_link) = (caller.resolve(path, *follows_link)?, false);
            finder.find(&*path).ok()?
        };
        self.names.iter_mut().map(resolve).collect()
    }

    pub fn last_name(&self) -> PathBuf {
        self.names.last().map(|(path, _)| path.clone()).unwrap_or_default()
    }

    /// Where each of its names leads now. None if one leads nowhere, so that the call will fail.
    pub fn resolve(&self, finder: &mut Finder) -> Option<Vec<Spot>> {
        self.names.iter().map(|(path, follows_link)| finder.resolve(path, *follows_link)).collect()
    }
}

/// Fails for an address that names no file.
fn socket_path(caller: &Caller, arguments: &[u64; 6]) -> io::Result<PathBuf> {
    let address = caller.read_address(arguments[1], arguments[2])?;
    let padded = address.strip_prefix(&(libc::AF_UNIX as libc::sa_family_t).to_ne_bytes());
    let path = padded.and_then(|it| it.split(|byte| *byte == 0).next()).filter(|it| !it.is_empty());
    caller.absolute(
        AT_FDCWD,
        OsString::from_vec(path.ok_or(io::ErrorKind::NotFound)?.into()).as_ref(),
    )
}

fn effect_of_open(flags: c_int) -> Option<(Effect, bool)> {
    let has = |wanted| flags & wanted == wanted;
    let writes = has(O_WRONLY) || has(O_RDWR) || has(O_TRUNC);
    let effect = match (has(O_CREAT), writes) {
        // A file with no name counts once it gets one.
        _ if has(O_TMPFILE) || has(O_PATH) => return None,
        _ if has(O_CREAT | O_EXCL) => return Some((Create, false)),
        (true, true) => Write,
        (true, false) => Create,
        (false, true) => Rewrite,
        (false, false) => return None,
    };
    Some((effect, !has(O_NOFOLLOW)))
}
