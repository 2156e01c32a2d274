//! The thread whose system call the broker makes, seen through /proc.

use std::ffi::{CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;
use rustix::process::Pid;

const NAME_ONLY: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

pub struct Caller(PathBuf);

impl Caller {
    pub fn of(call: &libc::seccomp_notif) -> Self {
        Self(format!("/proc/{}", call.pid).into())
    }

    pub fn process(&self) -> io::Result<Pid> {
        let status = fs::read(self.0.join("status"))?;
        let status = String::from_utf8_lossy(&status);
        let id = status.lines().find_map(|line| line.strip_prefix("Tgid:")?.trim().parse().ok());
        Ok(id.and_then(Pid::from_raw).ok_or(Errno::SRCH)?)
    }

    pub fn read(&self, pointer: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        self.memory()?.read_exact_at(&mut bytes, pointer).map_err(|_| Errno::FAULT)?;
        Ok(bytes)
    }

    pub fn read_text(&self, pointer: u64) -> io::Result<CString> {
        let mut bytes = [0; libc::PATH_MAX as usize];
        // The read is short where the caller's memory ends.
        let length = self.memory()?.read_at(&mut bytes, pointer).map_err(|_| Errno::FAULT)?;
        Ok(std::ffi::CStr::from_bytes_until_nul(&bytes[..length])
            .map_err(|_| Errno::NAMETOOLONG)?
            .into())
    }

    /// A handle that only names the file.
    pub fn open(&self, path: &OsStr) -> io::Result<File> {
        self.open_at(libc::AT_FDCWD, Path::new(path), OFlags::empty())
    }

    /// As [`Caller::open`], from one of the caller's descriptors.
    pub fn open_at(&self, folder: i32, path: &Path, flags: OFlags) -> io::Result<File> {
        let open = |path: &Path| rustix::fs::open(path, NAME_ONLY | flags, Mode::empty());
        let handle = match path.strip_prefix("/proc/self") {
            Ok(own) => open(&self.0.join(own)),
            Err(_) if path.is_absolute() => open(path),
            Err(_) => {
                rustix::fs::openat(self.descriptor(folder)?, path, NAME_ONLY | flags, Mode::empty())
            }
        };
        Ok(handle?.into())
    }

    /// Names what the caller has open under `number`.
    pub fn descriptor(&self, number: i32) -> io::Result<File> {
        let link = if number == libc::AT_FDCWD { "cwd".into() } else { format!("fd/{number}") };
        match rustix::fs::open(self.0.join(link), NAME_ONLY, Mode::empty()) {
            Err(Errno::NOENT) => Err(Errno::BADF.into()),
            opened => Ok(opened?.into()),
        }
    }

    fn memory(&self) -> io::Result<File> {
        File::open(self.0.join("mem"))
    }
}

/// A path that leads to this very file, even if it is a link.
pub fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
