//! Servers that someone else starts in a sandbox, as those of plugins are.

use async_trait::async_trait;
use futures_util::future::BoxFuture;
use tokio::net::unix::pipe;

#[async_trait]
pub trait Confined: Send + Sync {
    /// Two that give the same text share one process.
    fn identity(&self) -> &str;

    /// Whether it is no longer on offer, so that its process should end.
    fn is_withdrawn(&self) -> bool;

    async fn start(&self) -> Result<Started, String>;
}

/// A running server's standard streams.
pub struct Started {
    pub input: pipe::Sender,
    pub output: pipe::Receiver,
    pub errors: pipe::Receiver,
    /// Says how it has ended. Dropping this ends it.
    pub ending: BoxFuture<'static, String>,
}

impl PartialEq for dyn Confined {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl std::fmt::Debug for dyn Confined {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.identity())
    }
}
