//! The servers that a helper's commands have started.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

use parking_lot::Mutex;
use socket2::Socket;

use crate::paths::Identity;

#[derive(PartialEq)]
pub enum Endpoint {
    Tcp { address: SocketAddr, both_families: bool },
    File(Identity),
    Abstract(Vec<u8>),
}

/// Each with its socket's inode number. Holding the socket itself would keep it open.
#[derive(Default)]
pub struct Listeners(Mutex<Vec<(Endpoint, u64)>>);

impl Listeners {
    /// No connection is judged between `listen` making `socket` listen and its being on the list.
    pub fn add(
        &self,
        socket: &Socket,
        listen: impl FnOnce() -> io::Result<Option<Endpoint>>,
    ) -> io::Result<()> {
        let inode = rustix::fs::fstat(socket)?.st_ino;
        let mut listeners = self.0.lock();
        listeners.extend(listen()?.map(|endpoint| (endpoint, inode)));
        Ok(())
    }

    pub fn has(&self, is_wanted: impl Fn(&Endpoint) -> bool) -> bool {
        let mut listeners = self.0.lock();
        // Once a server has closed, one of the host's may have its address.
        listeners.retain(|(endpoint, inode)| !is_wanted(endpoint) || endpoint.is_open(*inode));
        listeners.iter().any(|(endpoint, _)| is_wanted(endpoint))
    }
}

impl Endpoint {
    pub fn accepts_tcp(&self, ip: IpAddr, port: u16) -> bool {
        let Self::Tcp { address, both_families } = self else { return false };
        let ip = match ip {
            IpAddr::V4(Ipv4Addr::UNSPECIFIED) => Ipv4Addr::LOCALHOST.into(),
            IpAddr::V6(Ipv6Addr::UNSPECIFIED) => Ipv6Addr::LOCALHOST.into(),
            named => named,
        };
        let bound = address.ip().to_canonical();
        let covers_family = bound.is_ipv4() == ip.is_ipv4() || (bound.is_ipv6() && *both_families);
        address.port() == port && (bound == ip || (bound.is_unspecified() && covers_family))
    }

    fn is_open(&self, inode: u64) -> bool {
        let (table, inode_column) = match self {
            Self::Tcp { address: SocketAddr::V4(_), .. } => ("/proc/net/tcp", 9),
            Self::Tcp { address: SocketAddr::V6(_), .. } => ("/proc/net/tcp6", 9),
            Self::Abstract(_) => ("/proc/net/unix", 6),
            // No other socket can be bound to that very file.
            Self::File(_) => return true,
        };
        let inode = inode.to_string();
        let is_ours = |row: Vec<u8>| {
            String::from_utf8_lossy(&row).split_whitespace().nth(inode_column) == Some(&inode)
        };
        File::open(table)
            .is_ok_and(|rows| BufReader::new(rows).split(b'\n').map_while(Result::ok).any(is_ours))
    }
}
