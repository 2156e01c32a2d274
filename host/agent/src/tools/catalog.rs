//! The tools that a session has: the built-in ones, the plugins', and the external ones.

use std::sync::Arc;

use sideroom_api::{Call, ExternalTools, Header, PluginId, Plugins, ToolDefinition};
use sideroom_tools::is_builtin;

pub struct ToolCatalog {
    pub plugins: Arc<dyn Plugins>,
    pub external: Arc<dyn ExternalTools>,
}

/// A session's tools, in the order in which its model is given them.
pub struct ToolList {
    pub tools: Vec<Arc<ToolDefinition>>,
    /// The index from which they are external.
    pub first_external: usize,
}

impl ToolCatalog {
    pub async fn list(&self, call: &Arc<Call>, session: &Header) -> ToolList {
        let mut tools = sideroom_tools::definitions().to_vec();
        tools.extend(self.plugins.tools(call).await);
        let (first_external, mut external) = (tools.len(), self.external.tools(session).await);
        external.retain(|new| tools.iter().all(|tool| tool.name != new.name));
        tools.extend(external);
        ToolList { tools, first_external }
    }

    /// An enabled plugin that has hidden this tool from the session's model.
    pub fn hider<'a>(&self, session: &'a Header, name: &str) -> Option<&'a PluginId> {
        let hiding = session.settings.adjustments.iter();
        let hiding = hiding.filter(|(_, it)| it.hidden_tools.iter().any(|hidden| hidden == name));
        hiding.map(|(plugin, _)| plugin).find(|plugin| self.plugins.is_enabled(plugin))
    }

    /// Whether a tool is known or marked to change nothing.
    pub fn only_reads(&self, session: &Header, name: &str) -> bool {
        sideroom_tools::changes_nothing(name)
            || self.plugins.only_reads(name)
            || self.external.only_reads(session, name)
    }

    /// Whether a call of this tool may run beside others, since their order cannot matter.
    pub fn runs_concurrently(&self, session: &Header, name: &str) -> bool {
        match is_builtin(name) {
            true => sideroom_tools::runs_concurrently(name),
            false => {
                self.plugins.runs_concurrently(name) || self.external.only_reads(session, name)
            }
        }
    }
}
