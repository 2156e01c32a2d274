//! Programs for plugins, confined like the calling session's own commands.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Call, Error, Exec, ExecOutput, Header, Mode, PluginId, Plugins, Result, capability,
};
use sideroom_tools::{ProgramOwner, Scope, Toolbox};

use crate::approvals::{Approvals, ProgramUser};
use crate::calls::Calls;
use crate::jobs::JobWatcher;
use crate::journal::TurnLogs;
use crate::plugin_data::PluginData;
use crate::tools::ToolRunner;

pub struct PluginPrograms {
    pub calls: Arc<Calls>,
    pub plugins: Arc<dyn Plugins>,
    pub toolbox: Arc<Toolbox>,
    pub tools: Arc<ToolRunner>,
    pub turn_logs: Arc<TurnLogs>,
    pub data: Arc<PluginData>,
    pub approvals: Arc<Approvals>,
    pub jobs: Arc<JobWatcher>,
}

impl PluginPrograms {
    pub(super) fn owner(
        &self,
        call: &Arc<Call>,
        session: &Header,
        plugin: &PluginId,
        command: &Exec,
    ) -> Result<ProgramOwner> {
        let user = ProgramUser {
            approvals: self.approvals.clone(),
            call: call.clone(),
            plugin: plugin.clone(),
            network: command.network.clone(),
        };
        Ok(ProgramOwner {
            plugin: plugin.as_str().into(),
            private_folder: self.data.folder_for(session, plugin).ok().filter(|it| it.is_dir()),
            journal: self.turn_logs.current_in(session)?,
            user: Some(Arc::new(user)),
        })
    }
}

#[async_trait]
impl capability::Programs for PluginPrograms {
    async fn exec(&self, call: &Arc<Call>, plugin: &PluginId, command: Exec) -> Result<ExecOutput> {
        let session = self.calls.acting_session(call)?;
        let owner = self.owner(call, &session, plugin, &command)?;
        let scope = Scope::of(&session, self.plugins.roots(call).await.map_err(Error::Denied)?);
        let output = self.toolbox.exec(scope, command, owner).await;
        self.tools.release_idle_shell(&session.id);
        output
    }

    fn data_folder(&self, call: &Call, plugin: &PluginId) -> Result<PathBuf> {
        self.data.make_folder_for(&self.calls.acting_session(call)?, plugin)
    }

    async fn writable_roots(&self, call: &Arc<Call>) -> Result<Vec<PathBuf>> {
        let session = self.calls.acting_session(call)?;
        if session.settings.posture.mode == Mode::ReadOnly {
            return Ok(Vec::new());
        }
        let roots = self.plugins.roots(call).await.map_err(Error::Denied)?;
        let others = roots.into_iter().filter(|root| root.writable).map(|root| root.path);
        Ok([session.workspace].into_iter().chain(others).collect())
    }
}
