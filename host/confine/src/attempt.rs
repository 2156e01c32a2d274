//! What a command tries that its sandbox cannot decide alone, and what the sandbox has stopped.
//!
//! A helper and the host tell each other of these on a socket of their own. A question
//! carries one end of a new socket, on which a yes comes back. Closing that is a no.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4, TcpStream};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use socket2::{Domain, Socket, Type};
use tokio::io::Interest;

use crate::handover;
use crate::paths::Identity;

/// Where commands find the host's proxy. Nothing listens there: the broker takes such a connection over.
pub(crate) const PROXY: SocketAddrV4 = SocketAddrV4::new(Ipv4Addr::new(127, 83, 73, 68), 3128);

/// A command can stop its own runner, which then never answers.
const ANSWER_DEADLINE: Duration = Duration::from_secs(2);

/// Dropping one refuses it.
pub enum Attempt {
    /// A connection to the proxy, on which the request is yet to be read.
    Proxy(TcpStream),
    /// A connection to a server on this machine that the command has not started. A command that
    /// `is_isolated` has a network of its own, so a yes must bring the connection to that server.
    Connect {
        server: Server,
        is_isolated: bool,
        answer: Answer,
    },
    /// A change to a file that the user's tools later run.
    Change(PathBuf, Answer),
    Blocked(Blocked),
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Server {
    Tcp(SocketAddr),
    Unix(PathBuf, Identity),
}

/// Something that the sandbox has stopped.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Blocked {
    Read(PathBuf),
    /// The command has read a copy of this file with no secrets in it.
    Secrets(PathBuf),
    /// An entry of the user's `/tmp` that is not mounted in the session's.
    Unmounted(PathBuf),
    Write(PathBuf),
    /// A key of a repository's settings.
    GitSetting(String),
    /// The removal of a part of this git folder.
    History(PathBuf),
    /// A connection to another machine that does not use the proxy.
    Address(SocketAddr),
    /// A datagram, which as a rule looks up a name.
    Lookup,
    /// A connection to a unix socket that is not the session's.
    Socket(PathBuf),
    /// A connection to Sideroom's own server.
    OwnServer(u16),
}

pub struct Answer(OwnedFd);

impl Answer {
    pub fn allow(self, connection: Option<TcpStream>) {
        // The command may have ended meanwhile.
        let _ = handover::send_message(&self.0, &(), connection.as_ref().map(AsFd::as_fd));
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Message {
    Proxy,
    Connect { server: Server, is_isolated: bool },
    Change(PathBuf),
    Blocked(Blocked),
}

/// A helper's end.
#[cfg(target_os = "linux")]
pub(crate) struct Host(pub UnixDatagram);

#[cfg(target_os = "linux")]
impl Host {
    /// Waits for a yes, and the connection that may come with it.
    pub fn ask(&self, question: &Message) -> io::Result<Option<TcpStream>> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        handover::send_message(&self.0, question, Some(theirs.as_fd()))?;
        drop(theirs);
        handover::receive_message(ours).map(|((), connection)| connection.map(TcpStream::from))
    }

    pub fn report(&self, blocked: Blocked) {
        // A path that is not UTF-8 cannot be told.
        let _ = handover::send_message(&self.0, &Message::Blocked(blocked), None);
    }

    pub fn pass_to_proxy(&self, connection: TcpStream) -> io::Result<()> {
        handover::send_message(&self.0, &Message::Proxy, Some(connection.as_fd()))
    }

    /// The next server that the host looks for on behalf of another command.
    pub fn next_search(&self) -> io::Result<(Server, Answer)> {
        let (server, answer) = handover::receive_message(&self.0)?;
        Ok((server, Answer(answer.ok_or(io::ErrorKind::InvalidData)?)))
    }
}

/// The host's end. It also reaches the servers that the helper's command has started.
#[derive(Clone)]
pub struct Servers(Arc<tokio::net::UnixDatagram>);

impl Servers {
    /// Also returns the helper's end.
    pub(crate) fn new() -> io::Result<(Self, UnixDatagram)> {
        // A sandbox has no datagram sockets, and Sideroom may run in one. macOS has no others of this kind.
        let kind = if cfg!(target_os = "linux") { Type::SEQPACKET } else { Type::DGRAM };
        let (ours, theirs) = Socket::pair(Domain::UNIX, kind, None)?;
        let (ours, theirs) = (UnixDatagram::from(ours), theirs.into());
        ours.set_nonblocking(true)?;
        Ok((Self(tokio::net::UnixDatagram::from_std(ours)?.into()), theirs))
    }

    /// Gives none unless it is one of these. A TCP server comes with a connection to it.
    pub async fn find(&self, server: &Server) -> Option<Option<TcpStream>> {
        let (ours, theirs) = tokio::net::UnixStream::pair().ok()?;
        handover::send_message(&*self.0, server, Some(theirs.as_fd())).ok()?;
        drop(theirs);
        let answered = ours.async_io(Interest::READABLE, || handover::receive_message(&ours));
        let ((), connection) = tokio::time::timeout(ANSWER_DEADLINE, answered).await.ok()?.ok()?;
        Some(connection.map(TcpStream::from))
    }

    /// Cancel-safe.
    pub(crate) async fn next_attempt(&self) -> Option<Attempt> {
        loop {
            match self.0.async_io(Interest::READABLE, || self.waiting_attempt()).await {
                // That one is lost, which refuses it.
                Err(error) if error.kind() == io::ErrorKind::Other => {}
                received => return received.ok(),
            }
        }
    }

    /// Fails with `WouldBlock` if none waits.
    pub(crate) fn waiting_attempt(&self) -> io::Result<Attempt> {
        Ok(match handover::receive_message(&*self.0)? {
            (Message::Blocked(blocked), _) => Attempt::Blocked(blocked),
            (_, None) => return Err(io::Error::other("too many files are open")),
            (Message::Proxy, Some(connection)) => Attempt::Proxy(connection.into()),
            (Message::Change(path), Some(answer)) => Attempt::Change(path, Answer(answer)),
            (Message::Connect { server, is_isolated }, Some(answer)) => {
                Attempt::Connect { server, is_isolated, answer: Answer(answer) }
            }
        })
    }
}
