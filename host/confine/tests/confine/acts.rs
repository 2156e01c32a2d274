//! System calls that no common program makes on request. This binary makes them, as a command.

use std::fs::{self, File, FileTimes, Permissions};
use std::io;
use std::net::{SocketAddr, TcpListener, TcpStream, UdpSocket};
use std::os::fd::{AsRawFd, BorrowedFd};
use std::os::unix::fs::{PermissionsExt, chown, symlink};
use std::os::unix::net::{self as unix, UnixDatagram, UnixStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, exit};
use std::time::{Duration, UNIX_EPOCH};

use rustix::fs::{AtFlags, CWD, Mode, OFlags, Timespec, Timestamps, UTIME_NOW, XattrFlags};
use socket2::{Domain, SockAddr, Socket, Type};

pub const FLAG: &str = "--act";

/// A shell line that exits with 1 if the system refuses `act`.
pub fn line(act: &str) -> String {
    format!("'{}' {FLAG} {act}", std::env::current_exe().unwrap().display())
}

pub fn perform_if_asked() {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [FLAG, act @ ..] = &Vec::from_iter(arguments.iter().map(String::as_str))[..] else {
        return;
    };
    let done = match *act {
        // Unlike mv, this does not fall back to copying.
        ["rename", from, to] => fs::rename(from, to),
        ["unblock-output"] => rustix::io::ioctl_fionbio(io::stdout(), true).map_err(Into::into),
        ["in-a-terminal", program, ref arguments @ ..] => in_a_terminal(program, arguments),
        ["change", how, path] => change_metadata(how, Path::new(path)),
        ["tcp", how, address] => use_tcp(how, address.parse().unwrap()),
        ["udp", text, address] => UdpSocket::bind("0.0.0.0:0")
            .and_then(|socket| socket.send_to(text.as_bytes(), address).map(drop)),
        ["unix", how, path] => use_unix_socket(how, path),
        ["open", "pair"] => UnixStream::pair().map(drop),
        ["open", "unix"] => Socket::new(Domain::UNIX, Type::STREAM, None).map(drop),
        ["open", "tcp"] => Socket::new(Domain::IPV4, Type::STREAM, None).map(drop),
        _ => unknown(&act.join(" ")),
    };
    exit(i32::from(done.inspect_err(|error| eprintln!("{error}")).is_err()));
}

/// As a shell does, so that no test takes it for a refusal.
fn unknown(act: &str) -> ! {
    eprintln!("there is no act {act}");
    exit(127)
}

#[allow(unsafe_code)]
fn in_a_terminal(program: &str, arguments: &[&str]) -> io::Result<()> {
    use std::ptr::null_mut;
    let (mut controller, mut terminal) = (0, 0);
    // SAFETY: it writes the two descriptors, which are never closed, and allows null for the rest.
    let terminal = unsafe {
        assert_eq!(
            libc::openpty(&mut controller, &mut terminal, null_mut(), null_mut(), null_mut()),
            0
        );
        BorrowedFd::borrow_raw(terminal)
    };
    rustix::process::setsid()?;
    rustix::process::ioctl_tiocsctty(terminal)?;
    Err(Command::new(program).args(arguments).exec())
}

fn change_metadata(how: &str, path: &Path) -> io::Result<()> {
    const ACL: &str = "system.posix_acl_access";
    /// Lets user 1 read. Unlike a `user.` attribute, every file system here can hold it.
    const ENTRIES: [u32; 11] = [2, 0x7_0001, !0, 0x4_0002, 1, 0x4, !0, 0x4_0010, !0, 0x1_0020, !0];
    let set_times = |tv_sec, tv_nsec| {
        let time = Timespec { tv_sec, tv_nsec };
        let times = Timestamps { last_access: time, last_modification: time };
        rustix::fs::utimensat(CWD, path, &times, AtFlags::empty())
    };
    match how {
        "mode" => fs::set_permissions(path, Permissions::from_mode(0o4751))?,
        "mode-of-handle" => File::open(path)?.set_permissions(Permissions::from_mode(0o751))?,
        "mode-in-folder" => {
            let folder = File::open(Path::new(".").join(path).with_file_name(""))?;
            rustix::fs::chmodat(folder, path.file_name().unwrap(), 0o715.into(), AtFlags::empty())?;
        }
        #[cfg(target_os = "linux")]
        "mode-through-proc" => {
            let handle = rustix::fs::open(path, OFlags::PATH, Mode::empty())?;
            rustix::fs::chmod(format!("/proc/self/fd/{}", handle.as_raw_fd()), 0o741.into())?;
        }
        "owner" => chown(path, Some(rustix::process::getuid().as_raw()), None)?,
        "times-to-now" => set_times(0, UTIME_NOW)?,
        "times-of-handle" => File::open(path)?
            .set_times(FileTimes::new().set_modified(UNIX_EPOCH + Duration::from_secs(6)))?,
        "times" => set_times(8, 0)?,
        "set-attribute" => {
            let value = ENTRIES.map(u32::to_le_bytes);
            rustix::fs::setxattr(path, ACL, value.as_flattened(), XattrFlags::empty())?;
        }
        "remove-attribute" => rustix::fs::removexattr(path, ACL)?,
        _ => unknown(how),
    }
    Ok(())
}

fn use_tcp(how: &str, address: SocketAddr) -> io::Result<()> {
    match how {
        "connect" => TcpStream::connect(address).map(drop),
        #[cfg(target_os = "linux")]
        "fast-open" => Socket::new(Domain::IPV4, Type::STREAM, None)?
            .send_to_with_flags(b"x", &address.into(), libc::MSG_FASTOPEN)
            .map(drop),
        "connect-beside-own" => {
            let _own = TcpListener::bind(("127.0.0.2", address.port())).unwrap();
            TcpStream::connect(address).map(drop)
        }
        "listen-and-close" => TcpListener::bind(address).map(drop),
        _ => unknown(how),
    }
}

fn use_unix_socket(how: &str, path: &str) -> io::Result<()> {
    match how {
        "connect" => UnixStream::connect(path).map(drop),
        #[cfg(target_os = "linux")]
        "connect-abstract" => {
            use std::os::linux::net::SocketAddrExt;
            UnixStream::connect_addr(&unix::SocketAddr::from_abstract_name(path)?).map(drop)
        }
        "datagram" => UnixDatagram::unbound()?.send_to(b"x", path).map(drop),
        "datagram-from-pair" => UnixDatagram::pair()?.0.send_to(b"x", path).map(drop),
        "connect-in-place-of-own" => {
            let folder = tempfile::tempdir().unwrap();
            let own_path = folder.path().join("own");
            let own = Socket::new(Domain::UNIX, Type::STREAM, None).unwrap();
            own.bind(&SockAddr::unix(&own_path).unwrap()).unwrap();
            fs::remove_file(&own_path).unwrap();
            symlink(std::path::absolute(path).unwrap(), &own_path).unwrap();
            own.listen(1).unwrap();
            UnixStream::connect(own_path).map(drop)
        }
        _ => unknown(how),
    }
}
