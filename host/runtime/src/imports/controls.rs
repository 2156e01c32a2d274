use std::sync::Arc;

use sideroom_api::capability::Capabilities;
use sideroom_api::{Adjust, Error, PluginId, Result, SessionId, Signal, ToolDefinition, parse_seq};
use sideroom_manifest::Manifest;

use super::{Answer, State};
use crate::Permission;
use crate::bindings::host::controls::Host;
use crate::claims::Claim;
use crate::dispatch::checked_schema;

impl State {
    fn controlling(
        &self,
        permission: Permission,
    ) -> Result<(Arc<Capabilities>, SessionId, PluginId)> {
        Ok((self.agent()?, self.current_session(permission)?.id, self.plugin().clone()))
    }

    async fn adjust(&mut self, permission: Permission, change: Adjust) -> Answer<()> {
        let (agent, session, plugin) = self.controlling(permission)?;
        Ok(self.write(agent.controls()?.adjust(&session, &plugin, change)).await?)
    }
}

impl Host for State {
    async fn set_title(&mut self, title: String) -> Answer<()> {
        let (agent, session, plugin) = self.controlling(Permission::Sessions)?;
        Ok(self.write(agent.controls()?.set_title(&session, &plugin, title)).await?)
    }

    async fn set_effort(&mut self, effort: Option<String>) -> Answer<()> {
        let (agent, session, plugin) = self.controlling(Permission::Sessions)?;
        Ok(self.write(agent.controls()?.set_effort(&session, &plugin, effort)).await?)
    }

    async fn set_label(&mut self, message: String, label: Option<String>) -> Answer<()> {
        let (agent, session, plugin) = self.controlling(Permission::Sessions)?;
        let set = agent.controls()?.set_label(&session, &plugin, parse_seq(&message)?, label);
        Ok(self.write(set).await?)
    }

    async fn hide_tools(&mut self, names: Vec<String>) -> Answer<()> {
        self.adjust(Permission::Restrict, Adjust::HideTools(names)).await
    }

    async fn hold_read_only(&mut self, is_held: bool) -> Answer<()> {
        self.adjust(Permission::Restrict, Adjust::HoldReadOnly(is_held)).await
    }

    fn quit(&mut self) -> Answer<()> {
        let session = self.current_session(Permission::Quit)?.id;
        Ok(self.announce(Signal::Quit(session))?)
    }

    async fn add_tool(&mut self, name: String, description: String, schema: String) -> Answer<()> {
        if !self.profile.manifest.added_tools {
            return Err(self.ungranted("add tools while it runs", "`added-tools = true`").into());
        }
        Manifest::check_tool_name(&name).map_err(Error::Invalid)?;
        let claim = Claim::Tool(name.clone());
        if self.runtime()?.plugin_set().is_taken(&claim) {
            return Err(Error::Conflict(format!("{claim} exists; choose another name")).into());
        }
        let schema = checked_schema(&name, &schema).map_err(Error::Invalid)?;
        let tool = ToolDefinition { name, description, schema };
        self.adjust(Permission::Tools, Adjust::AddTool(tool)).await
    }

    async fn remove_tool(&mut self, name: String) -> Answer<()> {
        self.adjust(Permission::Tools, Adjust::RemoveTool(name)).await
    }
}
