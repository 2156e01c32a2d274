//! The capabilities that describe and adjust the calling session.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;

use crate::{Adjust, Call, Header, PluginId, Result, Seq, SessionId, ToolDefinition, Usage};

pub struct SessionUsage {
    pub usage: Usage,
    /// In US dollars, if prices are known.
    pub cost: Option<f64>,
    pub context_tokens: u64,
    pub context_window: Option<u64>,
}

pub struct ListedTool {
    pub definition: Arc<ToolDefinition>,
    pub is_read_only: bool,
    pub is_hidden: bool,
}

/// Tells what a session has used, and what its model is given.
#[async_trait]
pub trait Facts: Send + Sync {
    fn usage(&self, session: &Header) -> Result<SessionUsage>;
    fn compactions(&self, session: &SessionId) -> Result<usize>;
    fn system_prompt(&self, session: &Header) -> Result<String>;
    async fn tools(&self, call: &Arc<Call>, session: &Header) -> Vec<ListedTool>;
    /// By their messages.
    fn labels(&self, session: &SessionId) -> Result<BTreeMap<Seq, String>>;
}

/// Changes a session in a plugin's name.
#[async_trait]
pub trait Controls: Send + Sync {
    async fn set_title(&self, session: &SessionId, by: &PluginId, title: String) -> Result<()>;
    async fn set_effort(
        &self,
        session: &SessionId,
        by: &PluginId,
        effort: Option<String>,
    ) -> Result<()>;
    async fn set_label(
        &self,
        session: &SessionId,
        by: &PluginId,
        message: Seq,
        label: Option<String>,
    ) -> Result<()>;
    async fn adjust(&self, session: &SessionId, by: &PluginId, change: Adjust) -> Result<()>;
}
