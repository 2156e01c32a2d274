use std::sync::Arc;

use async_trait::async_trait;

use crate::{Header, ToolDefinition, ToolOutput};

/// Tools that run outside the sandbox and outside confinement, as an MCP server's do. They pass the
/// same postures, guards and schema checks as a plugin's.
#[async_trait]
pub trait ExternalTools: Send + Sync {
    /// Asked before each request to a model, so it must be quick after the first time. In a steady
    /// order. A name that a built-in tool or a plugin has is left out.
    async fn tools(&self, session: &Header) -> Vec<Arc<ToolDefinition>>;

    /// Any other tool needs the user's approval in a read-only session.
    fn only_reads(&self, session: &Header, name: &str) -> bool;

    /// The future is dropped when the turn is stopped.
    async fn run(&self, session: &Header, name: &str, arguments: &str) -> ToolOutput;

    /// The process is about to end.
    async fn shut_down(&self);
}
