//! The user, as a plugin's program reaches them.

use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::capability::Questions;
use sideroom_api::{Call, PluginId, ProgramNetwork, Rule};
use sideroom_tools::{ApprovalNeed, Subject, User};

use super::Approvals;

/// Goes by the plugin's manifest. What the user has allowed their commands does not count.
pub struct ProgramUser {
    pub approvals: Arc<Approvals>,
    pub call: Arc<Call>,
    pub plugin: PluginId,
    pub network: ProgramNetwork,
}

#[async_trait]
impl User for ProgramUser {
    fn has_allowed(&self, need: &ApprovalNeed) -> bool {
        need.subject.is_covered_by(&self.network.hosts)
    }

    async fn ask(&self, need: &ApprovalNeed) -> Result<(), String> {
        let Subject::Connection { host, port } = &need.subject else {
            return Err(need.refusal.clone());
        };
        let place = match need.subject.rule() {
            Some(Rule::Host { host }) => host,
            _ => format!("{host}:{port}"),
        };
        if !self.network.asks {
            return Err(format!(
                "The sandbox stopped a connection to {place}. The plugin {} needs {place:?} under `hosts` in [exec] of its plugin.toml",
                self.plugin.name()
            ));
        }
        let asking =
            self.approvals.approve_host(&self.call, &self.plugin, &place, need.shown.text());
        asking.await.map_err(|refusal| refusal.to_string())
    }

    /// The plugin reads the program's errors, and decides what to show.
    fn tell(&self, _: &str) {}
}

impl fmt::Debug for ProgramUser {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the user of {}", self.plugin.name())
    }
}
