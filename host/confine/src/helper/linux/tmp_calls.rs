//! Makes a command's calls on its session's entries of the real `/tmp` and `/dev/shm`.
//!
//! Landlock could allow new names there only by allowing changes to the user's too. So it allows none, and
//! the keeper makes each call itself, on the very folder that it has checked.

use std::io;
use std::os::fd::AsRawFd;

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags, RenameFlags};
use rustix::io::Errno;
use sideroom_journal::Spot;

use super::caller::Caller;
use super::file_calls::Operation;
use super::notify::{self, Verdict};
use crate::Temporary;
use crate::layout::Layout;
use crate::temporary::top_in_shared;

/// Gives none for a call that is not about the session's entries.
pub fn make(
    layout: &Layout,
    caller: &Caller,
    operation: Operation,
    spots: &[Spot],
) -> Option<Verdict> {
    let temporary = layout.temporary.as_ref().filter(|_| operation != Operation::Metadata)?;
    let is_own = |spot: &Spot| {
        top_in_shared(spot.path())
            .is_some_and(|top| temporary.has_lent(&top) || (top == spot.path() && !spot.exists()))
    };
    match spots.iter().filter(|spot| is_own(spot)).count() {
        0 => return None,
        // As between two disks. Programs then copy.
        own if own < spots.len() => return Some(Verdict::refuse(Errno::XDEV)),
        _ => {}
    }
    let made = perform(temporary, caller, operation, spots);
    Some(made.unwrap_or_else(|error| Verdict::Done(Err(error))))
}

fn perform(
    temporary: &Temporary,
    caller: &Caller,
    operation: Operation,
    spots: &[Spot],
) -> io::Result<Verdict> {
    let (first, spot) = (&spots[0], &spots[spots.len() - 1]);
    let (folder, name) = (spot.folder(), spot.name());
    let masked = |mode: u32| Ok::<_, io::Error>(Mode::from_raw_mode(mode & !caller.umask()?));
    let is_at_top = |spot: &Spot| top_in_shared(spot.path()).is_some_and(|top| top == spot.path());
    let is_top = is_at_top(spot);
    // The user may take a free name at this very moment, and their file must not be touched.
    let is_absent = !spot.exists();
    let is_new = is_top && is_absent;
    let mut verdict = Verdict::Done(Ok(()));
    match operation {
        Operation::Open { flags, .. } if spot.is_pipe() => {
            return Ok(Verdict::OpenPipe(spot.open(OFlags::PATH)?, flags));
        }
        Operation::Open { flags, mode } => {
            let wanted = OFlags::from_bits_retain(flags as u32);
            let only_new = if is_new { OFlags::EXCL } else { OFlags::empty() };
            let ours =
                OFlags::NOFOLLOW | OFlags::NONBLOCK | OFlags::NOCTTY | OFlags::CLOEXEC | only_new;
            let mode = if wanted.contains(OFlags::CREATE) { masked(mode)? } else { Mode::empty() };
            let file = fs::openat(folder, name, wanted | ours, mode)?;
            fs::fcntl_setfl(&file, wanted)?;
            if wanted.contains(OFlags::CREATE) && is_absent {
                temporary.note_made(spot.path())?;
            }
            verdict = Verdict::Opened(file, flags);
        }
        Operation::MakeFolder(mode) => fs::mkdirat(folder, name, masked(mode)?)?,
        Operation::MakeNode(mode) if FileType::from_raw_mode(mode) == FileType::Fifo => {
            fs::mknodat(folder, name, FileType::Fifo, masked(mode)?, 0)?
        }
        Operation::Symlink(target) => fs::symlinkat(caller.read_text(target)?, folder, name)?,
        Operation::Remove(flags) => fs::unlinkat(folder, name, AtFlags::from_bits_retain(flags))?,
        Operation::Truncate(length) => spot.open(OFlags::WRONLY)?.set_len(length)?,
        Operation::Rename(flags) => {
            let only_new = if is_new { RenameFlags::NOREPLACE } else { RenameFlags::empty() };
            let flags = RenameFlags::from_bits_retain(flags) | only_new;
            fs::renameat_with(first.folder(), first.name(), folder, name, flags)?;
            if flags.contains(RenameFlags::EXCHANGE) && is_at_top(first) {
                temporary.claim(first.path())?;
            }
        }
        Operation::Link => {
            fs::linkat(first.folder(), first.name(), folder, name, AtFlags::empty())?
        }
        // A socket is known by the path that it was bound to, so this call cannot use the handle.
        Operation::Bind(descriptor) => {
            let socket = caller.borrow_socket(descriptor)?;
            socket.bind(&socket2::SockAddr::unix(spot.path())?)?
        }
        Operation::MakeNode(_) | Operation::Metadata => {
            return Ok(Verdict::Pass);
        }
    }
    if is_top && (is_new || matches!(operation, Operation::Rename(_))) {
        temporary.claim(spot.path())?;
    }
    Ok(verdict)
}

/// Opens a pipe that is known by a handle. This waits for its other end.
pub fn open_pipe(handle: &std::fs::File, flags: i32) -> notify::Verdict {
    let wanted = OFlags::from_bits_retain(flags as u32) & (OFlags::RWMODE | OFlags::NONBLOCK);
    match fs::open(
        format!("/proc/self/fd/{}", handle.as_raw_fd()),
        wanted | OFlags::CLOEXEC,
        Mode::empty(),
    ) {
        Ok(pipe) => Verdict::Opened(pipe, flags),
        Err(error) => Verdict::refuse(error),
    }
}
