//! The host's end of a helper.

use std::io::{self, Read};
use std::os::fd::{AsFd, OwnedFd};
use std::path::PathBuf;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::UnixStream;
use tokio::net::unix::pipe;
use tokio::process::Child;

use crate::caches::Caches;
use crate::environment::Variables;
use crate::layout::Layout;
use crate::paths::Identity;
use crate::protocol::{self, Reply, Request, Sandbox, Setup};
use crate::temporary::Hold;
use crate::{Attempt, Server, Servers, handover, helper};

const CHUNK_BYTES: usize = 64 * 1024;
const QUIT_DEADLINE: Duration = Duration::from_secs(2);

/// What a helper was started under. It serves only commands with equal terms.
#[derive(Clone, PartialEq, Eq)]
pub(crate) struct Terms {
    pub sandbox: Sandbox,
    pub layout: Layout,
    pub identities: Vec<Option<Identity>>,
    pub caches: Option<PathBuf>,
    /// Whether its runner makes commands' connections.
    pub has_broker: bool,
}

pub(crate) enum Event {
    Output(Vec<u8>),
    Attempt(Attempt),
    Reply(io::Result<Reply>),
}

/// Dropping it ends the helper and whatever that runs.
pub(crate) struct Connection {
    terms: Terms,
    keeper: Child,
    control: Control,
    /// Apart from `control`, so that output which nobody reads cannot hold up a stop.
    output: pipe::Receiver,
    handover: std::os::unix::net::UnixStream,
    chunk: Box<[u8]>,
    servers: Servers,
    /// What must not be tidied or pruned while the helper lives.
    in_use: Option<(Hold, Option<Caches>)>,
}

impl Connection {
    pub async fn open(
        terms: Terms,
        layout: Layout,
        variables: Variables,
        in_use: (Hold, Option<Caches>),
    ) -> io::Result<Self> {
        let setup = protocol::encode(&Setup {
            environment: variables.into_iter().collect(),
            handover: Some(libc::STDERR_FILENO),
            ..Setup::new(terms.sandbox.clone(), layout)
        })?;
        let (mut command, socket) = helper::keeper_command()?;
        let (output, commands_output) = io::pipe()?;
        let (handover, helpers_handover) = std::os::unix::net::UnixStream::pair()?;
        let (servers, attempts) = Servers::new()?;
        handover::send(&handover, &[attempts.as_fd()])?;
        command.stdout(commands_output).stderr(OwnedFd::from(helpers_handover));
        socket.set_nonblocking(true)?;
        let mut connection = Self {
            terms,
            control: Control {
                socket: BufReader::new(UnixStream::from_std(socket)?),
                line: Vec::new(),
            },
            output: pipe::Receiver::from_owned_fd(output.into())?,
            keeper: tokio::process::Command::from(command).spawn()?,
            handover,
            chunk: vec![0; CHUNK_BYTES].into(),
            servers,
            in_use: Some(in_use),
        };
        connection.control.socket.write_all(&setup).await?;
        match connection.reply().await? {
            Reply::Ready(_) => Ok(connection),
            other => Err(other.into_error()),
        }
    }

    pub fn reuse_for(mut self, terms: &Terms) -> Option<Self> {
        // Its rules name what lay beside the protected paths when it started, and more may by now.
        let is_dated = terms.sandbox == Sandbox::Landlock && terms.layout.is_full_access();
        let is_alive = matches!(self.keeper.try_wait(), Ok(None));
        (self.terms == *terms && is_alive && !is_dated).then_some(self)
    }

    /// Whether the helper holds ports on the host, which must be free once its command has ended.
    pub fn serves_ports(&self) -> bool {
        !self.terms.layout.ports.served.is_empty()
    }

    /// Gives none if the helper cannot tell which servers its commands have started.
    pub fn servers(&self) -> Option<Servers> {
        self.terms.has_broker.then(|| self.servers.clone())
    }

    /// Whether the helper's network is the host's, and this is a server that it may reach there.
    pub fn has_network_for(&self, server: &Server) -> bool {
        let layout = &self.terms.layout;
        matches!(server, Server::Tcp(address) if layout.network && !layout.ports.barred.contains(&address.port()))
    }

    /// Those that came before the command ended.
    pub fn remaining_attempts(&self) -> impl Iterator<Item = Attempt> {
        std::iter::from_fn(|| self.servers.waiting_attempt().ok())
    }

    pub async fn request_run(
        &mut self,
        run: &Request,
        streams: Option<[OwnedFd; 3]>,
    ) -> io::Result<()> {
        if let Some(streams) = streams {
            handover::send(&self.handover, &streams.each_ref().map(AsFd::as_fd))?;
        }
        self.control.socket.write_all(&protocol::encode(run)?).await
    }

    pub async fn reply(&mut self) -> io::Result<Reply> {
        self.control.reply().await
    }

    /// Cancel-safe.
    pub async fn event(&mut self) -> Event {
        tokio::select! {
            biased;
            reply = self.control.reply() => Event::Reply(reply),
            Some(attempt) = self.servers.next_attempt() => Event::Attempt(attempt),
            Ok(length @ 1..) = self.output.read(&mut self.chunk) => {
                Event::Output(self.chunk[..length].to_vec())
            }
        }
    }

    /// Output that was written before the command ended. This asks the pipe itself, as the
    /// runtime may not have heard of the last of it yet.
    pub fn remaining_output(&mut self) -> Vec<u8> {
        let waiting = rustix::io::ioctl_fionread(&self.output).unwrap_or_default();
        let mut output = vec![0; waiting as usize];
        let length = rustix::io::read(&self.output, &mut output).unwrap_or_default();
        output.truncate(length);
        output
    }

    /// For a few bytes, which the socket has room for. A helper that is gone needs no telling.
    pub fn tell(&self, request: &Request) {
        if let Ok(line) = protocol::encode(request) {
            let _ = rustix::io::write(self.socket(), &line);
        }
    }

    /// Blocks until the keeper has killed everything and exited, which takes a few milliseconds.
    pub fn quit_and_wait(mut self) -> io::Result<()> {
        let socket = self.socket().as_fd().try_clone_to_owned()?;
        let mut socket = std::os::unix::net::UnixStream::from(socket);
        let _in_use = self.in_use.take();
        drop(self);
        socket.set_nonblocking(false)?;
        socket.set_read_timeout(Some(QUIT_DEADLINE))?;
        socket.read_to_end(&mut Vec::new()).map(drop)
    }

    fn socket(&self) -> &UnixStream {
        self.control.socket.get_ref()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.tell(&Request::Quit);
    }
}

struct Control {
    socket: BufReader<UnixStream>,
    /// As much of the next reply as has come, so that a cancelled read loses none of it.
    line: Vec<u8>,
}

impl Control {
    async fn reply(&mut self) -> io::Result<Reply> {
        self.socket.read_until(b'\n', &mut self.line).await?;
        protocol::receive(&mut std::mem::take(&mut self.line).as_slice())
    }
}
