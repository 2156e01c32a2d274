//! The thread whose system call is held up, seen through /proc.

use std::cell::OnceCell;
use std::ffi::{CStr, CString, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags, ResolveFlags};
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};
use socket2::Socket;

const NAME_ONLY: OFlags = OFlags::PATH.union(OFlags::CLOEXEC);

/// Most paths are shorter, and no page of memory is.
const TEXT_CHUNK: u64 = 256;

pub struct Caller {
    pub id: u32,
    /// Read once, so make a new `Caller` when that may have changed.
    working_folder: OnceCell<io::Result<PathBuf>>,
}

impl Caller {
    pub fn of(call: &libc::seccomp_notif) -> Self {
        Self::with_id(call.pid)
    }

    pub fn with_id(id: u32) -> Self {
        Self { id, working_folder: OnceCell::new() }
    }

    /// A handle to the very socket that it has under this number.
    pub fn borrow_socket(&self, descriptor: i32) -> io::Result<Socket> {
        let process = Pid::from_raw(self.status("Tgid:", 0, 10)? as i32).ok_or(Errno::SRCH)?;
        let process = pidfd_open(process, PidfdFlags::empty())?;
        Ok(pidfd_getfd(process, descriptor, PidfdGetfdFlags::empty())?.into())
    }

    pub fn umask(&self) -> io::Result<u32> {
        self.status("Umask:", 0, 8)
    }

    /// Its id as a process in the namespace just below ours knows it.
    pub fn id_in_sandbox(&self) -> io::Result<u32> {
        self.status("NSpid:", 1, 10)
    }

    /// Whether its program is git, or one of git's helpers.
    pub fn is_git(&self) -> bool {
        fs::read(self.entry("comm")).is_ok_and(|name| name.starts_with(b"git"))
    }

    /// False only once it has ended, or waits in another call than this one.
    pub fn may_be_in(&self, call: &libc::seccomp_data) -> bool {
        let [first, second, third, ..] = call.args;
        let now = fs::read_to_string(self.entry("syscall")).unwrap_or_default();
        now.starts_with("running")
            || now.starts_with(&format!("{} {first:#x} {second:#x} {third:#x} ", call.nr))
    }

    #[allow(unsafe_code)]
    pub fn read(&self, pointer: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0u8; length];
        let ours = libc::iovec { iov_base: bytes.as_mut_ptr().cast(), iov_len: length };
        let theirs = libc::iovec { iov_base: pointer as *mut libc::c_void, iov_len: length };
        // SAFETY: the kernel writes at most `length` bytes to our buffer, and checks the other address.
        let read = unsafe {
            libc::process_vm_readv(self.id as i32, &raw const ours, 1, &raw const theirs, 1, 0)
        };
        match usize::try_from(read) {
            Ok(read) if read == length => Ok(bytes),
            Ok(_) => Err(Errno::FAULT.into()),
            Err(_) => Err(io::Error::last_os_error()),
        }
    }

    /// Reads a `sockaddr`.
    pub fn read_address(&self, pointer: u64, length: u64) -> io::Result<Vec<u8>> {
        let fitting =
            Some(length as u32 as usize).filter(|it| *it <= size_of::<libc::sockaddr_storage>());
        self.read(pointer, fitting.ok_or(Errno::INVAL)?)
    }

    pub fn read_text(&self, pointer: u64) -> io::Result<CString> {
        let mut text = Vec::new();
        while text.len() < libc::PATH_MAX as usize {
            // Up to a boundary, since the caller's memory may end at the next page.
            let at = pointer.wrapping_add(text.len() as u64);
            text.extend(self.read(at, (TEXT_CHUNK - at % TEXT_CHUNK) as usize)?);
            if let Ok(whole) = CStr::from_bytes_until_nul(&text) {
                return Ok(whole.into());
            }
        }
        Err(Errno::NAMETOOLONG.into())
    }

    /// The absolute path that it means by `path`, from one of its descriptors. Links are not resolved.
    pub fn absolute(&self, folder: i32, path: &Path) -> io::Result<PathBuf> {
        if path.is_relative() {
            if folder != libc::AT_FDCWD {
                return Ok(fs::read_link(self.link_to(folder))?.join(path));
            }
            let known = self.working_folder.get_or_init(|| fs::read_link(self.link_to(folder)));
            return Ok(known.as_ref().map_err(io::Error::kind)?.join(path));
        }
        let own = [
            ("/proc/self", ""),
            ("/proc/thread-self", ""),
            ("/dev/fd", "fd"),
            ("/dev/stdout", "fd/1"),
            ("/dev/stderr", "fd/2"),
        ];
        let own = own
            .into_iter()
            .find_map(|(alias, entry)| Some((entry, path.strip_prefix(alias).ok()?)));
        Ok(own.map_or_else(|| path.into(), |(entry, rest)| self.entry(entry).join(rest)))
    }

    /// The way to what it has at an absolute path, where its mounts differ from ours.
    pub fn sees(&self, path: &Path) -> PathBuf {
        self.entry("root").join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Where an absolute path leads among its own mounts. None if it leads nowhere.
    pub fn resolve(&self, path: &Path, follows_link: bool) -> Option<PathBuf> {
        let root = rustix::fs::open(self.entry("root"), NAME_ONLY, Mode::empty()).ok()?;
        let mut path = path.to_owned();
        for _ in 0..crate::paths::MOST_LINKS {
            let (parent, name) = (path.parent()?, path.file_name()?);
            let folder =
                rustix::fs::openat2(&root, parent, NAME_ONLY, Mode::empty(), ResolveFlags::IN_ROOT);
            let folder = File::from(folder.ok()?);
            let place = fs::read_link(path_of(&folder)).ok()?;
            match rustix::fs::readlinkat(&folder, name, Vec::new()) {
                Ok(target) if follows_link => {
                    path = place.join(OsStr::from_bytes(target.as_bytes()))
                }
                _ => return Some(place.join(name)),
            }
        }
        None
    }

    /// A handle that only names the file.
    pub fn open(&self, path: &OsStr) -> io::Result<File> {
        self.open_at(libc::AT_FDCWD, Path::new(path), OFlags::empty())
    }

    /// As [`Caller::open`], from one of the caller's descriptors.
    pub fn open_at(&self, folder: i32, path: &Path, flags: OFlags) -> io::Result<File> {
        let open = |path: &Path| rustix::fs::open(path, NAME_ONLY | flags, Mode::empty());
        let handle = match path.strip_prefix("/proc/self") {
            Ok(own) => open(&self.entry("").join(own)),
            Err(_) if path.is_absolute() => open(path),
            Err(_) => {
                rustix::fs::openat(self.descriptor(folder)?, path, NAME_ONLY | flags, Mode::empty())
            }
        };
        Ok(handle?.into())
    }

    /// Names what the caller has open under `number`.
    pub fn descriptor(&self, number: i32) -> io::Result<File> {
        match rustix::fs::open(self.link_to(number), NAME_ONLY, Mode::empty()) {
            Err(Errno::NOENT) => Err(Errno::BADF.into()),
            opened => Ok(opened?.into()),
        }
    }

    fn link_to(&self, descriptor: i32) -> PathBuf {
        self.entry(&if descriptor == libc::AT_FDCWD {
            "cwd".into()
        } else {
            format!("fd/{descriptor}")
        })
    }

    fn status(&self, field: &str, column: usize, radix: u32) -> io::Result<u32> {
        let status = fs::read(self.entry("status"))?;
        let status = String::from_utf8_lossy(&status);
        let number = |line: &str| {
            u32::from_str_radix(line.strip_prefix(field)?.split_whitespace().nth(column)?, radix)
                .ok()
        };
        Ok(status.lines().find_map(number).ok_or(Errno::SRCH)?)
    }

    fn entry(&self, name: &str) -> PathBuf {
        format!("/proc/{}/{name}", self.id).into()
    }
}

/// A path that leads to this very file, even if it is a link.
pub fn path_of(file: &File) -> String {
    format!("/proc/self/fd/{}", file.as_raw_fd())
}
