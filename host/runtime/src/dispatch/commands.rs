use std::sync::Arc;

use sideroom_api::{Call, Failure, PluginId};

use super::unclaimed;
use crate::claims::Claim;
use crate::deadline::Budget;
use crate::plugin::invoke;
use crate::{CommandClaim, Runtime};

impl Runtime {
    /// The slash commands that work now.
    pub fn commands(&self) -> Vec<(PluginId, CommandClaim)> {
        let plugin_set = self.plugin_set();
        let mut commands = Vec::new();
        for plugin in &plugin_set.enabled {
            let held =
                |it: &&CommandClaim| plugin_set.holds(plugin, &Claim::Command(it.name.clone()));
            let own = plugin.manifest().commands.iter().filter(held);
            commands.extend(own.map(|command| (plugin.id().clone(), command.clone())));
        }
        commands
    }

    /// Whether any plugin claims this command, even a disabled one.
    pub fn knows_command(&self, name: &str) -> bool {
        let (plugin_set, claim) = (self.plugin_set(), Claim::Command(name.into()));
        plugin_set.holder(&claim).or_else(|| plugin_set.disabled_claimant(&claim)).is_some()
    }

    /// Returns the text to show the user.
    pub async fn run_command(
        &self,
        call: &Arc<Call>,
        name: &str,
        arguments: &str,
    ) -> Result<String, Failure> {
        let (plugin_set, claim) = (self.plugin_set(), Claim::Command(name.into()));
        let plugin = plugin_set.holder(&claim).ok_or_else(|| unclaimed(&plugin_set, &claim))?;
        Ok(invoke!(plugin, call, Budget::Call, commands.call_run_command(name, arguments))
            .await??)
    }
}
