//! The capability to keep programs running.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;

use crate::{Call, Exec, PluginId, Portion, ProcessInfo, Result};

/// Holds running programs, each under a name that counts for one plugin in the calling session.
#[async_trait]
pub trait Processes: Send + Sync {
    /// Returns false if one runs under this name already. The command's input and timeout do not count.
    async fn start(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        name: &str,
        command: Exec,
    ) -> Result<bool>;
    fn find(&self, call: &Call, plugin: &PluginId, name: &str) -> Result<Arc<dyn ProcessStreams>>;
    fn held(&self, call: &Call, plugin: &PluginId) -> Result<Vec<ProcessInfo>>;
    /// Returns once the program is gone.
    async fn stop(&self, call: &Call, plugin: &PluginId, name: &str) -> Result<()>;
}

/// The input and output of one such program.
#[async_trait]
pub trait ProcessStreams: Send + Sync {
    /// Queues all of `data`, or none.
    fn write(&self, data: Vec<u8>) -> Result<()>;
    fn close_input(&self);
    /// Gives none if the portion has not come in time. Dropping the future loses no output.
    async fn read(&self, portion: Portion, wait: Duration) -> Result<Option<Vec<u8>>>;
}
