//! Joins the MCP servers that plugins ship to the sandbox that they run in.

use std::path::PathBuf;
use std::sync::Arc;

use async_trait::async_trait;
use sideroom_agent::PluginData;
use sideroom_api::{Header, Mode};
use sideroom_mcp::{Confined, Endpoint, Spec, Started};
use sideroom_runtime::{Runtime, ShippedServer};
use sideroom_tools::{ConfinedServer, ConfinementOptions, ServerPlan, start_confined_server};

pub struct ShippedServers {
    pub runtime: Runtime,
    pub home: PathBuf,
    pub confinement: ConfinementOptions,
}

/// One server, for the sessions of one workspace that give it the same rights.
struct Launcher {
    server: ShippedServer,
    identity: String,
    workspace: PathBuf,
    may_write: bool,
    home: PathBuf,
    confinement: ConfinementOptions,
}

impl ShippedServers {
    pub fn of_session(&self, session: &Header) -> Vec<Spec> {
        let spec = |server: ShippedServer| {
            let may_write =
                server.settings.writes && session.settings.posture.mode != Mode::ReadOnly;
            let (name, workspace) = (server.name.clone(), session.workspace.clone());
            let identity = format!("{} {may_write} {}", server.identity(), workspace.display());
            let (home, confinement) = (self.home.clone(), self.confinement.clone());
            let launcher = Launcher { server, identity, workspace, may_write, home, confinement };
            Spec::new(name, Endpoint::Confined(Arc::new(launcher)))
        };
        self.runtime.shipped_servers().into_iter().map(spec).collect()
    }
}

#[async_trait]
impl Confined for Launcher {
    fn identity(&self) -> &str {
        &self.identity
    }

    fn is_withdrawn(&self) -> bool {
        self.server.is_withdrawn()
    }

    async fn start(&self) -> Result<Started, String> {
        let plan = ServerPlan {
            workspace: self.workspace.clone(),
            may_write: self.may_write,
            program: self.server.settings.command.clone(),
            arguments: self.server.settings.args.clone(),
            files: self.server.files().await.map_err(|error| error.to_string())?,
            files_parent: PluginData::in_home(&self.home).folders_of(self.server.plugin()),
        };
        let started = start_confined_server(&self.home, self.confinement.clone(), plan).await;
        let ConfinedServer { input, output, errors, process } =
            started.map_err(|error| error.to_string())?;
        Ok(Started { input, output, errors, ending: Box::pin(process.ending()) })
    }
}
