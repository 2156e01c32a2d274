//! Lets commands connect to the servers that they start, and asks the host about any other.

use std::ffi::OsStr;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io, thread};

use rustix::io::Errno;
use socket2::{Domain, SockAddr, Socket, Type};

use super::caller::{Caller, path_of};
use super::listeners::{Endpoint, Listeners};
use super::notify;
use crate::attempt::{Host, Message, PROXY};
use crate::helper::tunnel;
use crate::layout::Layout;
use crate::paths::Identity;
use crate::{Blocked, Server};

const DNS_PORT: u16 = 53;

pub struct Connections {
    layout: Arc<Layout>,
    host: Option<Host>,
    /// Without the network, a command has a network of its own under bubblewrap, and the host's under Landlock.
    is_isolated: bool,
    loopback_only: bool,
    started: SystemTime,
    listeners: Listeners,
}

impl Connections {
    pub fn new(layout: Arc<Layout>, host: Option<Host>, is_landlock: bool) -> Self {
        Self {
            is_isolated: !layout.network && !is_landlock,
            loopback_only: !layout.network && is_landlock,
            layout,
            host,
            started: SystemTime::now() - super::CLOCK_TICK,
            listeners: Listeners::default(),
        }
    }

    /// Tells the host, for as long as it asks, whether a server is one of this sandbox's.
    pub fn answer_searches(&self) {
        while let Some(Ok((server, answer))) = self.host.as_ref().map(Host::next_search) {
            match server {
                Server::Tcp(address) if self.has_tcp_server(address) => {
                    if let Ok(connection) = TcpStream::connect(address) {
                        answer.allow(Some(connection));
                    }
                }
                Server::Unix(_, file) if self.listeners.has(|own| *own == Endpoint::File(file)) => {
                    answer.allow(None)
                }
                _ => {}
            }
        }
    }

    pub fn listen(&self, caller: &Caller, socket: &Socket, backlog: i32) -> io::Result<()> {
        if socket.domain()? != Domain::UNIX {
            self.tie_to_loopback(socket)?;
        }
        self.listeners.add(socket, || {
            socket.listen(backlog)?;
            let local = socket.local_addr()?;
            Ok(if let Some(address) = local.as_socket() {
                Some(Endpoint::Tcp {
                    address,
                    both_families: address.is_ipv6() && !socket.only_v6()?,
                })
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

    /// `address` is a `sockaddr`.
    pub fn connect(&self, caller: &Caller, socket: &Socket, address: &[u8]) -> io::Result<()> {
        match (socket.domain()?, parse_ip(address)) {
            (Domain::UNIX, _) => self.connect_unix(caller, socket, address),
            (Domain::IPV4 | Domain::IPV6, target) if socket.r#type()? == Type::STREAM => {
                self.connect_tcp(socket, target.ok_or(Errno::AFNOSUPPORT)?)
            }
            (_, target) => {
                if !self.layout.network && target.is_some_and(|it| it.port() == DNS_PORT) {
                    self.report(Blocked::Lookup);
                }
                notify::connect_raw(socket, address)
            }
        }
    }

    fn connect_unix(&self, caller: &Caller, socket: &Socket, address: &[u8]) -> io::Result<()> {
        match address.get(size_of::<libc::sa_family_t>()..) {
            Some([0, name @ ..])
                if self.listeners.has(|own| matches!(own, Endpoint::Abstract(n) if n == name)) =>
            {
                notify::connect_raw(socket, address)
            }
            Some([0, ..]) => Err(Errno::CONNREFUSED.into()),
            Some(padded @ [_, ..]) => {
                let path = padded.split(|&byte| byte == 0).next().unwrap_or_default();
                let file = caller.open(OsStr::from_bytes(path))?;
                let identity = Identity::of(&file.metadata()?);
                if !self.listeners.has(|own| *own == Endpoint::File(identity)) {
                    self.ask(Server::Unix(fs::read_link(path_of(&file))?, identity))?;
                }
                socket.connect(&SockAddr::unix(path_of(&file))?)
            }
            _ => Err(Errno::INVAL.into()),
        }
    }

    fn connect_tcp(&self, socket: &Socket, target: SocketAddr) -> io::Result<()> {
        let ip = target.ip().to_canonical();
        let server = SocketAddr::new(ip, target.port());
        if !ip.is_loopback() && !ip.is_unspecified() {
            if self.layout.network {
                return socket.connect(&target.into());
            }
            self.report(if target.port() == DNS_PORT {
                Blocked::Lookup
            } else {
                Blocked::Address(server)
            });
            return Err(Errno::NETUNREACH.into());
        }
        // Some programs connect again to learn how the first try went.
        if socket.peer_addr().is_ok() {
            return socket.connect(&target.into());
        }
        self.tie_to_loopback(socket)?;
        if let Some(host) = self.host.as_ref().filter(|_| server == PROXY.into()) {
            return divert(socket, target, |client| host.pass_to_proxy(client));
        }
        match if self.has_tcp_server(server) { None } else { self.ask(Server::Tcp(server))? } {
            Some(server) => divert(socket, target, |client| {
                server.set_nonblocking(false)?;
                thread::Builder::new().spawn(move || tunnel::relay(&client, &server)).map(drop)
            }),
            None => socket.connect(&target.into()),
        }
    }

    fn has_tcp_server(&self, address: SocketAddr) -> bool {
        self.listeners.has(|own| own.accepts_tcp(address.ip(), address.port()))
    }

    /// To a command, a server that it may not reach looks as if it were not running.
    fn ask(&self, server: Server) -> io::Result<Option<TcpStream>> {
        let question = Message::Connect { server, is_isolated: self.is_isolated };
        self.host
            .as_ref()
            .and_then(|host| host.ask(&question).ok())
            .ok_or(Errno::CONNREFUSED.into())
    }

    fn report(&self, blocked: Blocked) {
        self.host.iter().for_each(|host| host.report(blocked.clone()));
    }

    /// So a server may bind `0.0.0.0`, and still be out of the network's reach. Undoing this takes a
    /// capability that commands lack.
    fn tie_to_loopback(&self, socket: &Socket) -> io::Result<()> {
        if !self.loopback_only || socket.device()?.as_deref() == Some(b"lo") {
            return Ok(());
        }
        socket.bind_device(Some(b"lo"))
    }
}

/// Connects a command's socket to a port of our own in place of the target's, and hands on the other end.
fn divert(
    socket: &Socket,
    mut target: SocketAddr,
    take: impl FnOnce(TcpStream) -> io::Result<()>,
) -> io::Result<()> {
    let ip = Some(target.ip().to_canonical()).filter(|ip| !ip.is_unspecified());
    let fallback = if target.ip().to_canonical().is_ipv4() {
        Ipv4Addr::LOCALHOST.into()
    } else {
        IpAddr::from(std::net::Ipv6Addr::LOCALHOST)
    };
    let listener = TcpListener::bind((ip.unwrap_or(fallback), 0))?;
    target.set_port(listener.local_addr()?.port());
    let begun = socket.connect(&target.into());
    if begun.as_ref().is_err_and(|error| error.raw_os_error() != Some(libc::EINPROGRESS)) {
        return begun;
    }
    let own_port = socket.local_addr()?.as_socket().map(|address| address.port());
    loop {
        // In the host's network, another program may come first.
        let (client, from) = listener.accept()?;
        if Some(from.port()) == own_port {
            return take(client).and(begun);
        }
    }
}

/// Reads a `sockaddr_in` or a `sockaddr_in6`.
pub fn parse_ip(address: &[u8]) -> Option<SocketAddr> {
    let (family, rest) = address.split_first_chunk()?;
    let (port, rest) = rest.split_first_chunk()?;
    let port = u16::from_be_bytes(*port);
    Some(match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => (*rest.first_chunk::<4>()?, port).into(),
        libc::AF_INET6 => {
            let (ip, rest) = rest.get(4..)?.split_first_chunk::<16>()?;
            let scope = rest.first_chunk().copied().map_or(0, u32::from_ne_bytes);
            std::net::SocketAddrV6::new((*ip).into(), port, 0, scope).into()
        }
        _ => return None,
    })
}
