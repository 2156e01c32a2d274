use std::sync::Arc;

use serde_json::value::RawValue;
use sideroom_api::{Call, Failure};

use super::unclaimed;
use crate::claims::{Claim, PluginSet};
use crate::deadline::Budget;
use crate::error::Cause;
use crate::plugin::{Plugin, invoke};
use crate::{RemoteClaim, RemoteTarget, Runtime};

impl Runtime {
    /// `name` is `namespace/method`.
    pub fn find_remote(&self, name: &str) -> Result<RemoteTarget, Failure> {
        find(&self.plugin_set(), name).map(|(_, remote)| target(remote, Vec::new()))
    }

    /// The remote that a plugin offers at this HTTP method and path.
    pub fn find_route(&self, method: &str, path: &str) -> Option<RemoteTarget> {
        let plugin_set = self.plugin_set();
        plugin_set.enabled.iter().find_map(|plugin| {
            plugin.manifest().remotes.iter().find_map(|remote| {
                let parameters = remote.route.as_ref()?.capture(method, path)?;
                let namespace = Claim::Namespace(remote.namespace().into());
                plugin_set.holds(plugin, &namespace).then(|| target(remote, parameters))
            })
        })
    }

    /// `body` is a JSON object.
    pub async fn run_remote(
        &self,
        call: &Arc<Call>,
        name: &str,
        body: &str,
    ) -> Result<Box<RawValue>, Failure> {
        let plugin_set = self.plugin_set();
        let (plugin, _) = find(&plugin_set, name)?;
        let answer =
            invoke!(plugin, call, Budget::Call, remotes.call_run_remote(name, body)).await??;
        RawValue::from_string(answer).map_err(|error| {
            plugin.error(Cause::Failed(format!("its answer is not JSON: {error}"))).into()
        })
    }
}

fn find<'a>(
    plugin_set: &'a PluginSet,
    name: &str,
) -> Result<(&'a Plugin, &'a RemoteClaim), Failure> {
    let namespace = Claim::Namespace(name.split('/').next().unwrap_or(name).into());
    let plugin = plugin_set.holder(&namespace).ok_or_else(|| unclaimed(plugin_set, &namespace))?;
    let remotes = &plugin.manifest().remotes;
    let remote = remotes.iter().find(|remote| remote.name == name).ok_or_else(|| {
        let known: Vec<_> = remotes.iter().map(|remote| remote.name.as_str()).collect();
        let message = format!("there is no remote {name}; try one of {}", known.join(", "));
        Failure::new(404, "not-found", message)
    })?;
    Ok((plugin, remote))
}

fn target(remote: &RemoteClaim, parameters: Vec<(String, String)>) -> RemoteTarget {
    RemoteTarget { name: remote.name.clone(), session_field: remote.session.clone(), parameters }
}
