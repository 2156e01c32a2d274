//! Lets commands connect to the servers that they start and to approved ports, and to no others.
//!
//! A read-only mount does not stop a connection to a unix socket, Landlock has no network of its
//! own to give, and a seccomp filter cannot see an address. So the filter hands `connect` and
//! `listen`, by way of the keeper, to a thread of the runner. That makes the call itself, on the command's
//! socket and with its own copy of the address, so the command cannot swap either after the check.

use std::ffi::OsStr;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, mpsc};
use std::time::{Duration, SystemTime};
use std::{fs, io, thread};

use rustix::io::Errno;
use rustix::process::{self, Pid, PidfdFlags, PidfdGetfdFlags};
use socket2::{Domain, SockAddr, Socket};

use super::caller::{Caller, path_of};
use super::listeners::{Endpoint, Listeners};
use super::notify::{self, Notifier};
use super::{metadata, watcher};
use crate::layout::Layout;
use crate::paths::Identity;
use crate::protocol::Abilities;

/// File times come from a clock that lags by up to a tick.
const CLOCK_TICK: Duration = Duration::from_millis(20);
const SOCKET_CALLS: [i64; 2] = [libc::SYS_connect, libc::SYS_listen];

struct Broker {
    notifier: Notifier,
    layout: Layout,
    loopback_only: bool,
    started: SystemTime,
    listeners: Listeners,
}

/// Installs the filter, and answers the calls that `keeper` passes on.
pub fn start(
    keeper: UnixStream,
    layout: &Layout,
    loopback_only: bool,
    guards_metadata: bool,
) -> io::Result<Abilities> {
    if borrow_socket(process::getpid(), 0).is_err() {
        return Ok(Abilities {
            own_sockets: false,
            is_watched: watcher::hand_over(&keeper, &[])?.is_some(),
        });
    }
    // The thread must exist before the filter does, or it would be filtered too.
    let (hand_over, handed) = mpsc::channel::<(Broker, UnixStream)>();
    thread::Builder::new()
        .spawn(move || handed.recv().map(|(broker, keeper)| Arc::new(broker).serve(&keeper)))?;
    let mut calls = SOCKET_CALLS.to_vec();
    if guards_metadata {
        calls.extend(metadata::calls());
    }
    let Some(notifier) = watcher::hand_over(&keeper, &calls)? else {
        return Ok(Abilities { own_sockets: false, is_watched: false });
    };
    let broker = Broker {
        notifier,
        layout: layout.clone(),
        loopback_only,
        started: SystemTime::now() - CLOCK_TICK,
        listeners: Listeners::default(),
    };
    Ok(Abilities { own_sockets: hand_over.send((broker, keeper)).is_ok(), is_watched: true })
}

fn borrow_socket(owner: Pid, descriptor: i32) -> io::Result<Socket> {
    let owner = process::pidfd_open(owner, PidfdFlags::empty())?;
    Ok(process::pidfd_getfd(owner, descriptor, PidfdGetfdFlags::empty())?.into())
}

impl Broker {
    fn serve(self: Arc<Self>, keeper: &UnixStream) {
        while let Ok(call) = notify::read_passed_on(keeper) {
            if !SOCKET_CALLS.contains(&call.data.nr.into()) {
                self.notifier.answer(call.id, self.change_metadata(&call));
                continue;
            }
            // A connection can take long, and other calls must not wait for it.
            let broker = self.clone();
            let answer = move || broker.notifier.answer(call.id, broker.perform(&call));
            if let Err(error) = thread::Builder::new().spawn(answer) {
                self.notifier.answer(call.id, Err(error));
            }
        }
    }

    fn change_metadata(&self, call: &libc::seccomp_notif) -> io::Result<()> {
        let request = metadata::Request::read(call)?;
        self.notifier.confirm(call.id)?;
        request.perform(&self.layout)
    }

    fn perform(&self, call: &libc::seccomp_notif) -> io::Result<()> {
        let caller = Caller::of(call);
        let [descriptor, second, third, ..] = call.data.args;
        let socket = borrow_socket(caller.process()?, descriptor as i32)?;
        if i64::from(call.data.nr) == libc::SYS_listen {
            self.notifier.confirm(call.id)?;
            return self.listen(&caller, &socket, second as i32);
        }
        let length = third as u32 as usize;
        if length > size_of::<libc::sockaddr_storage>() {
            return Err(Errno::INVAL.into());
        }
        let address = caller.read(second, length)?;
        self.notifier.confirm(call.id)?;
        self.connect(&caller, &socket, &address)
    }

    fn listen(&self, caller: &Caller, socket: &Socket, backlog: i32) -> io::Result<()> {
        let domain = socket.domain()?;
        if domain != Domain::UNIX && self.loopback_only {
            tie_to_loopback(socket)?;
        }
        self.listeners.add(socket, || {
            socket.listen(backlog)?;
            let local = socket.local_addr()?;
            Ok(if let Some(address) = local.as_socket() {
                let both_families = address.is_ipv6() && !socket.only_v6()?;
                self.loopback_only.then_some(Endpoint::Tcp { address, both_families })
            } else if let Some(name) = local.as_abstract_namespace() {
                Some(Endpoint::Abstract(name.to_vec()))
            } else {
                local.as_pathname().and_then(|path| self.own_file(caller, path.as_os_str()))
            })
        })
    }

    /// Between `bind` and `listen`, a command could put one of the host's sockets at the path.
    fn own_file(&self, caller: &Caller, path: &OsStr) -> Option<Endpoint> {
        let file = caller.open(path).ok()?;
        let metadata = file.metadata().ok()?;
        let is_new = metadata.created().ok().is_none_or(|created| created >= self.started);
        let is_inside = self.layout.is_writable(&fs::read_link(path_of(&file)).ok()?);
        (is_new && is_inside).then(|| Endpoint::File(Identity::of(&metadata)))
    }

    fn connect(&self, caller: &Caller, socket: &Socket, address: &[u8]) -> io::Result<()> {
        match socket.domain()? {
            Domain::UNIX => match address.get(size_of::<libc::sa_family_t>()..) {
                Some([0, name @ ..]) => {
                    self.listeners
                        .admit(|own| matches!(own, Endpoint::Abstract(n) if n == name))?;
                    notify::connect_raw(socket, address)
                }
                Some(padded @ [_, ..]) => {
                    let path = padded.split(|&byte| byte == 0).next().unwrap_or_default();
                    let file = caller.open(OsStr::from_bytes(path))?;
                    let wanted = Endpoint::File(Identity::of(&file.metadata()?));
                    self.listeners.admit(|own| *own == wanted)?;
                    socket.connect(&SockAddr::unix(path_of(&file))?)
                }
                _ => Err(Errno::INVAL.into()),
            },
            Domain::IPV4 | Domain::IPV6 if self.loopback_only => {
                let target = parse_ip(address).ok_or(Errno::AFNOSUPPORT)?;
                let ip = target.ip().to_canonical();
                if !ip.is_loopback() && !ip.is_unspecified() {
                    return Err(Errno::NETUNREACH.into());
                }
                let is_localhost = ip.is_ipv6() || ip.is_unspecified() || ip == Ipv4Addr::LOCALHOST;
                if !(is_localhost && self.layout.ports.reachable.contains(&target.port())) {
                    self.listeners.admit(|own| own.accepts_tcp(ip, target.port()))?;
                }
                tie_to_loopback(socket)?;
                socket.connect(&target.into())
            }
            _ => notify::connect_raw(socket, address),
        }
    }
}

/// So a server may bind `0.0.0.0`, and still be out of the network's reach. Undoing this takes a
/// capability that commands lack.
fn tie_to_loopback(socket: &Socket) -> io::Result<()> {
    match socket.device()?.as_deref() {
        Some(b"lo") => Ok(()),
        _ => socket.bind_device(Some(b"lo")),
    }
}

/// Reads a `sockaddr_in` or a `sockaddr_in6`.
fn parse_ip(address: &[u8]) -> Option<SocketAddr> {
    let (family, rest) = address.split_first_chunk()?;
    let (port, rest) = rest.split_first_chunk()?;
    let ip = match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => IpAddr::from(*rest.first_chunk::<4>()?),
        libc::AF_INET6 => IpAddr::from(*rest.get(4..)?.first_chunk::<16>()?),
        _ => return None,
    };
    Some(SocketAddr::new(ip, u16::from_be_bytes(*port)))
}
