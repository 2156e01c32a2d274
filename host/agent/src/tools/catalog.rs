//! The tools that a session has: the built-in ones, the plugins', and the external ones.

use std::sync::Arc;

use sideroom_api::{Call, ExternalTools, Header, Plugins, ToolDefinition};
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
