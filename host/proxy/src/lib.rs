//! The HTTP proxy through which confined commands reach the hosts that they may. It tunnels `CONNECT`,
//! forwards plain HTTP, and goes through the user's own proxy if there is one. It reads no TLS.

mod route;
mod serve;

use std::fmt;
use std::net::SocketAddr;

use async_trait::async_trait;
use tokio::net::TcpStream;

pub use self::serve::serve;

/// Decides for one command. Each error is a sentence for whoever reads the command's output.
#[async_trait]
pub trait Gate: Sync {
    /// It is asked before the name is looked up, since a lookup could carry data too.
    async fn admit(&self, target: &Target) -> Result<(), String>;

    /// Connects to a server on this machine. With `is_admitted`, the user has allowed it by a name of theirs.
    async fn connect_locally(
        &self,
        server: SocketAddr,
        is_admitted: bool,
    ) -> Result<TcpStream, String>;

    /// Hears why a host that was admitted could not be reached.
    fn note_failure(&self, why: &str);
}

pub struct Target {
    /// In lower case, with no brackets.
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, port } = self;
        if host.contains(':') { write!(f, "[{host}]:{port}") } else { write!(f, "{host}:{port}") }
    }
}
