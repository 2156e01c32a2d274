//! The system calls that can change a file, and what each is about to do.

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

/// An open with none of these only reads, and never leaves the kernel.
pub const WRITING_FLAGS: [c_int; 4] = [O_WRONLY, O_RDWR, O_CREAT, O_TRUNC];

/// These change no file, but they change what a relative path means.
pub const CHANGES_OF_FOLDER: [i64; 2] = [libc::SYS_chdir, libc::SYS_fchdir];

/// Which of a call's arguments name a file.
#[derive(Clone, Copy)]
enum Name {
    Path(usize),
    /// A folder, and in the next argument a path.
    At(usize),
    Descriptor,
}

/// A number is the place of the call's flags.
#[derive(Clone, Copy)]
enum Kind {
    Open(u8),
    /// Its flags are behind a pointer, where no filter sees them.
    OpenHow,
    /// A file is known by its time, so a new one must be recorded like a write.
    Times,
    /// The effect, and whether it follows a link.
    Plain(Effect, bool),
    Chmod(usize),
    Rename(Name, Option<usize>),
    Link(Name, Option<usize>),
}

use Effect::{Create, CreateFolder, Permissions, Remove, Rewrite, Write};
use Kind::Plain;
use Name::{At, Descriptor};

/// Newer architectures have only the calls that take a folder.
#[cfg(target_arch = "x86_64")]
const OLD_CALLS: &[(i64, Name, Kind)] = &[
    (libc::SYS_open, Name::Path(0), Kind::Open(1)),
    (libc::SYS_creat, Name::Path(0), Plain(Write, true)),
    (libc::SYS_unlink, Name::Path(0), Plain(Remove, false)),
    (libc::SYS_rmdir, Name::Path(0), Plain(Remove, false)),
    (libc::SYS_mkdir, Name::Path(0), Plain(CreateFolder, false)),
    (libc::SYS_mknod, Name::Path(0), Plain(Create, false)),
    (libc::SYS_symlink, Name::Path(1), Plain(Create, false)),
    (libc::SYS_chmod, Name::Path(0), Plain(Permissions, true)),
    (libc::SYS_rename, Name::Path(0), Kind::Rename(Name::Path(1), None)),
    (libc::SYS_link, Name::Path(0), Kind::Link(Name::Path(1), None)),
];
#[cfg(not(target_arch = "x86_64"))]
const OLD_CALLS: &[(i64, Name, Kind)] = &[];

const CALLS: &[(i64, Name, Kind)] = &[
    (libc::SYS_openat, At(0), Kind::Open(2)),
    (libc::SYS_openat2, At(0), Kind::OpenHow),
    (libc::SYS_truncate, Name::Path(0), Plain(Rewrite, true)),
    (libc::SYS_unlinkat, At(0), Plain(Remove, false)),
    (libc::SYS_mkdirat, At(0), Plain(CreateFolder, false)),
    (libc::SYS_mknodat, At(0), Plain(Create, false)),
    (libc::SYS_symlinkat, At(1), Plain(Create, false)),
    (libc::SYS_utimensat, At(0), Kind::Times),
    (libc::SYS_fchmod, Descriptor, Plain(Permissions, false)),
    (libc::SYS_fchmodat, At(0), Plain(Permissions, true)),
    (FCHMODAT2, At(0), Kind::Chmod(3)),
    // An access control list sets the mode too, and some programs copy a folder's mode only in that way.
    (libc::SYS_setxattr, Name::Path(0), Plain(Permissions, true)),
    #[cfg(not(target_arch = "riscv64"))]
    (libc::SYS_renameat, At(0), Kind::Rename(At(2), None)),
    (libc::SYS_renameat2, At(0), Kind::Rename(At(2), Some(4))),
    (libc::SYS_linkat, At(0), Kind::Link(At(2), Some(4))),
];

pub struct FileCall {
    pub action: Action,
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

/// When a call can change a file.
pub enum When {
    Always,
    /// This argument has a writing flag.
    Writing(u8),
    /// This argument is not null. Without a path, the call is about a file that is open, as a rule for writing.
    GivenPath(u8),
}

pub fn calls() -> impl Iterator<Item = (i64, When)> {
    CALLS.iter().chain(OLD_CALLS).map(|(number, _, kind)| match kind {
        Kind::Open(flags_at) => (*number, When::Writing(*flags_at)),
        Kind::Times => (*number, When::GivenPath(1)),
        _ => (*number, When::Always),
    })
}

/// Whether it is an open that fails, rather than waits, if its file is leased.
pub fn is_impatient_open(call: &libc::seccomp_data) -> bool {
    calls().any(|(number, when)| {
        number == i64::from(call.nr) && matches!(when, When::Writing(at) if call.args[usize::from(at)] as c_int & libc::O_NONBLOCK != 0)
    })
}

impl FileCall {
    /// None if it changes no file.
    pub fn read(call: &libc::seccomp_notif, caller: &Caller) -> io::Result<Option<Self>> {
        let known =
            CALLS.iter().chain(OLD_CALLS).find(|(number, ..)| *number == i64::from(call.data.nr));
        let Some(&(_, name, kind)) = known else { return Ok(None) };
        let arguments = &call.data.args;
        let path_of = |name| {
            let (folder, pointer) = match name {
                Name::Path(at) => (AT_FDCWD, arguments[at]),
                At(at) => (arguments[at] as c_int, arguments[at + 1]),
                Descriptor => return caller.absolute(arguments[0] as c_int, Path::new("")),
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
        let change = match kind {
            Kind::Open(at) => effect_of_open(arguments[usize::from(at)] as c_int),
            Kind::OpenHow => {
                let flags = caller.read(arguments[2], size_of::<u64>())?;
                flags
                    .first_chunk()
                    .and_then(|flags| effect_of_open(u64::from_ne_bytes(*flags) as c_int))
            }
            Kind::Times if arguments[1] == 0 => None,
            Kind::Times => Some((Rewrite, !has(Some(3), AT_SYMLINK_NOFOLLOW))),
            Plain(effect, follows_link) => Some((effect, follows_link)),
            Kind::Chmod(at) => Some((Permissions, !has(Some(at), AT_SYMLINK_NOFOLLOW))),
            Kind::Rename(to, flags) => {
                let action = if has(flags, libc::RENAME_EXCHANGE as c_int) {
                    Action::Exchange
                } else {
                    Action::Rename
                };
                return Ok(Some(Self {
                    action,
                    names: vec![(path_of(name)?, false), (path_of(to)?, false)],
                }));
            }
            Kind::Link(to, flags) => {
                let names =
                    vec![(path_of(name)?, has(flags, AT_SYMLINK_FOLLOW)), (path_of(to)?, false)];
                return Ok(Some(Self { action: Action::Link, names }));
            }
        };
        let Some((effect, follows_link)) = change else { return Ok(None) };
        Ok(Some(Self {
            action: Action::Change(effect),
            names: vec![(path_of(name)?, follows_link)],
        }))
    }

    /// Where each of its names leads now. None if one leads nowhere, so that the call will fail.
    pub fn resolve(&self, finder: &mut Finder) -> Option<Vec<Spot>> {
        self.names.iter().map(|(path, follows_link)| finder.resolve(path, *follows_link)).collect()
    }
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
