//! Programs for plugins, confined like the calling session's own commands.

use std::path::PathBuf;
use std::sync::Arc;

use sideroom_api::{Call, Exec, ExecOutput, Mode, PluginId, Result};

use crate::LocalAgent;
use crate::tool_call::scope;

impl LocalAgent {
    pub(crate) async fn exec_for(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        command: Exec,
    ) -> Result<ExecOutput> {
        let session = self.acting_session(call)?;
        let private = self.data_folder_path(&session, plugin).ok().filter(|folder| folder.is_dir());
        let journal = self.turn_log_for(&session)?;
        let output = self
            .toolbox
            .exec(scope(&session, self.roots_of(call).await?), command, private.as_deref(), journal)
            .await;
        self.release_idle_shell(&session.id);
        output
    }

    pub(crate) async fn writable_roots_for(&self, call: &Arc<Call>) -> Result<Vec<PathBuf>> {
        let session = self.acting_session(call)?;
        if session.settings.posture.mode == Mode::ReadOnly {
            return Ok(Vec::new());
        }
        let others = self
            .roots_of(call)
            .await?
            .into_iter()
            .filter(|root| root.writable)
            .map(|root| root.path);
        Ok([session.workspace].into_iter().chain(others).collect())
    }

    /// A shell is kept for a turn, and outside one nothing would end it.
    pub(crate) fn release_idle_shell(&self, session: &str) {
        if !self.slots.is_running(session) {
            self.toolbox.end_turn(session);
        }
    }
}
