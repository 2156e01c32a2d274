//! Seccomp's user notifications, as `seccomp_unotify(2)` describes them.
#![allow(unsafe_code)]

use std::io::{self, Read, Write};
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

use rustix::io::Errno;
use seccompiler::BpfProgram;

const SYNC_WAKE_UP: libc::c_ulong = 1;

type Bytes = [u8; size_of::<libc::seccomp_notif>()];

/// What becomes of a call that is held up.
pub enum Verdict {
    /// It goes on, and the back end decides.
    Pass,
    /// It has been made or refused here.
    Done(io::Result<()>),
    /// It returns this file. The number has its flags.
    Opened(OwnedFd, i32),
    /// It is to return this pipe, which takes waiting.
    OpenPipe(std::fs::File, i32),
    /// It waits until the user has agreed to a change of this file.
    Ask(std::path::PathBuf),
}

impl Verdict {
    pub fn refuse(error: Errno) -> Self {
        Self::Done(Err(error.into()))
    }

    pub fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::Pass) { next() } else { self }
    }
}

/// Receives the system calls that a filter holds up.
pub struct Notifier(pub OwnedFd);

impl Notifier {
    /// Filters the calling thread, and the processes that it starts.
    pub fn install(program: &BpfProgram) -> io::Result<Self> {
        let filter = program.as_ptr().cast::<libc::sock_filter>().cast_mut();
        let program = libc::sock_fprog { len: program.len() as u16, filter };
        // Without the second flag, a signal would restart a call that we have already made.
        let flags =
            libc::SECCOMP_FILTER_FLAG_NEW_LISTENER | libc::SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV;
        // SAFETY: both crates give `sock_filter` the kernel's layout, and the kernel only reads it.
        let descriptor = unsafe {
            libc::syscall(
                libc::SYS_seccomp,
                libc::SECCOMP_SET_MODE_FILTER,
                flags,
                &raw const program,
            )
        };
        let descriptor = checked(descriptor as i32)?;
        // SAFETY: the call returned a new descriptor, which nothing else owns.
        Ok(Self(unsafe { OwnedFd::from_raw_fd(descriptor) }))
    }

    /// Has the kernel switch straight between a caller and its listener, where it can (Linux 6.6).
    pub fn prefer_quick_wake_ups(&self) {
        // SAFETY: this request takes its flags by value.
        unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, SYNC_WAKE_UP)
        };
    }

    pub fn receive(&self) -> io::Result<libc::seccomp_notif> {
        // SAFETY: it is all integers, and the kernel wants it zeroed.
        let mut call: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: this request writes one `seccomp_notif`.
        checked(unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_RECV, &raw mut call)
        })?;
        Ok(call)
    }

    /// Fails if the caller has died, in which case its process id may be another's by now.
    pub fn confirm(&self, id: u64) -> io::Result<()> {
        // SAFETY: this request reads one `u64`.
        checked(unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &raw const id)
        })?;
        Ok(())
    }

    /// Ends the call with `result`. A caller that has died needs no answer.
    pub fn answer(&self, id: u64, result: io::Result<()>) {
        let error = result.err().map_or(0, |error| -error.raw_os_error().unwrap_or(libc::EPERM));
        self.send(libc::seccomp_notif_resp { id, val: 0, error, flags: 0 });
    }

    /// Ends an open with these flags by giving the caller a file.
    pub fn answer_with(&self, id: u64, file: &OwnedFd, flags: i32) {
        let given = libc::seccomp_notif_addfd {
            id,
            flags: libc::SECCOMP_ADDFD_FLAG_SEND as u32,
            srcfd: file.as_raw_fd() as u32,
            newfd: 0,
            newfd_flags: (flags & libc::O_CLOEXEC) as u32,
        };
        // SAFETY: this request reads one `seccomp_notif_addfd`.
        let added = unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &raw const given)
        };
        if let Err(error) = checked(added) {
            self.answer(id, Err(error));
        }
    }

    /// Has the kernel make the call as if nothing had held it up.
    pub fn let_through(&self, id: u64) {
        let flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32;
        self.send(libc::seccomp_notif_resp { id, val: 0, error: 0, flags });
    }

    fn send(&self, mut answer: libc::seccomp_notif_resp) {
        // SAFETY: this request reads one `seccomp_notif_resp`.
        unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut answer) };
    }
}

/// Gives a call to another process that has the listener too, and will answer it.
pub fn pass_on(mut to: impl Write, call: libc::seccomp_notif) -> io::Result<()> {
    // SAFETY: it is all integers, with no padding.
    to.write_all(&unsafe { std::mem::transmute::<libc::seccomp_notif, Bytes>(call) })
}

pub fn read_passed_on(mut from: impl Read) -> io::Result<libc::seccomp_notif> {
    let mut bytes = [0; size_of::<Bytes>()];
    from.read_exact(&mut bytes)?;
    // SAFETY: it is all integers, so any bytes make one.
    Ok(unsafe { std::mem::transmute::<Bytes, libc::seccomp_notif>(bytes) })
}

/// `address` is a `sockaddr` of any family, which the kernel checks.
pub fn connect_raw(socket: &impl AsRawFd, address: &[u8]) -> io::Result<()> {
    let length = address.len() as libc::socklen_t;
    // SAFETY: the kernel copies `length` bytes, and needs them in no alignment.
    checked(unsafe { libc::connect(socket.as_raw_fd(), address.as_ptr().cast(), length) }).map(drop)
}

fn checked(result: i32) -> io::Result<i32> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
