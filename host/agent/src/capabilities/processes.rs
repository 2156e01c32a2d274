//! Programs that stay running for plugins.

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::capability::{ProcessStreams, Processes};
use sideroom_api::{Call, Error, Exec, PluginId, ProcessInfo, Result};
use sideroom_tools::{HeldKey, Scope};

use super::PluginPrograms;

#[async_trait]
impl Processes for PluginPrograms {
    async fn start(
        &self,
        call: &Arc<Call>,
        plugin: &PluginId,
        name: &str,
        command: Exec,
    ) -> Result<bool> {
        let (session, key) = (self.calls.acting_session(call)?, key(call, plugin, name)?);
        if self.toolbox.is_program_running(&key) {
            return Ok(false);
        }
        let owner = self.owner(call, &session, plugin, &command)?;
        let roots = self.plugins.roots(call).await.map_err(Error::Denied)?;
        let scope = Scope::of(&session, roots.clone());
        let is_new = self.toolbox.hold_program(scope, key, command, owner).await?;
        self.jobs.watch(&session.id, roots);
        Ok(is_new)
    }

    fn find(&self, call: &Call, plugin: &PluginId, name: &str) -> Result<Arc<dyn ProcessStreams>> {
        self.toolbox.held_program(&key(call, plugin, name)?).ok_or_else(|| {
            Error::NotFound(format!("the plugin has no program `{name}` in this session; start it"))
        })
    }

    fn held(&self, call: &Call, plugin: &PluginId) -> Result<Vec<ProcessInfo>> {
        Ok(self.toolbox.held_programs(session_of(call)?, plugin))
    }

    async fn stop(&self, call: &Call, plugin: &PluginId, name: &str) -> Result<()> {
        self.toolbox.stop_program(&key(call, plugin, name)?).await;
        Ok(())
    }
}

fn key(call: &Call, plugin: &PluginId, name: &str) -> Result<HeldKey> {
    Ok(HeldKey { session: session_of(call)?.into(), plugin: plugin.clone(), name: name.into() })
}

fn session_of(call: &Call) -> Result<&str> {
    let sessionless =
        || Error::Denied("only a call that is made for a session has programs".into());
    Ok(call.session.as_ref().ok_or_else(sessionless)?.id.as_str())
}
