use std::sync::Arc;

use serde_json::Value;
use sideroom_api::{Call, ToolDefinition, ToolOutput};
use sideroom_manifest::{Manifest, ToolDescription};

use super::{unclaimed, warn};
use crate::bindings::guest::tool_provider::Definition;
use crate::claims::{Claim, PluginSet};
use crate::deadline::Budget;
use crate::error::{CallError, Cause};
use crate::plugin::{Plugin, invoke};

pub(super) async fn list(plugin_set: &PluginSet, call: &Arc<Call>) -> Vec<Arc<ToolDefinition>> {
    let mut tools = Vec::new();
    for plugin in plugin_set.exporting("tool-provider") {
        // Not `get_or_try_init`: a plugin that calls a tool while it lists its own would wait for itself.
        if !plugin.tools.initialized() {
            match describe(plugin, call).await {
                Ok(own) => drop(plugin.tools.set(own)),
                Err(error) => warn(plugin, call, &format!("Its tools were left out: {error}")),
            }
        }
        let held =
            |tool: &&Arc<ToolDefinition>| plugin_set.holds(plugin, &Claim::Tool(tool.name.clone()));
        tools.extend(plugin.tools.get().into_iter().flatten().filter(held).cloned());
    }
    tools
}

pub(super) async fn run(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    name: &str,
    arguments: &str,
) -> ToolOutput {
    let claim = Claim::Tool(name.into());
    let Some(plugin) = plugin_set.holder(&claim) else {
        return ToolOutput::error(unclaimed(plugin_set, &claim).message);
    };
    match invoke!(plugin, call, Budget::Call, tool_provider.call_run_tool(name, arguments)).await {
        Ok(Ok(text)) => ToolOutput::success(text),
        Ok(Err(failure)) => ToolOutput::error(failure.message),
        Err(error) => ToolOutput::error(error.to_string()),
    }
}

/// One malformed definition would get every request to the model refused.
async fn describe(
    plugin: &Plugin,
    call: &Arc<Call>,
) -> Result<Vec<Arc<ToolDefinition>>, CallError> {
    let Manifest { tools: claimed, tool: in_manifest, .. } = plugin.manifest();
    let definition = |(name, tool): (&String, &ToolDescription)| Definition {
        name: name.clone(),
        description: tool.description.trim().into(),
        schema: tool.schema.to_string(),
    };
    let mut described: Vec<_> = in_manifest.iter().map(definition).collect();
    if !claimed.iter().all(|name| in_manifest.contains_key(name)) {
        described
            .extend(invoke!(plugin, call, Budget::Hook, tool_provider.call_list_tools()).await?);
    }
    let fail = |why| plugin.error(Cause::Failed(why));
    if let Some(extra) = described.iter().find(|tool| !claimed.contains(&tool.name)) {
        return Err(fail(format!("add {:?} to `tools` in its plugin.toml", extra.name)));
    }
    let mut tools: Vec<Arc<ToolDefinition>> = Vec::new();
    for name in claimed {
        let tool = (described.iter().find(|tool| tool.name == *name))
            .ok_or_else(|| fail(format!("it claims the tool `{name}`, but does not list it")))?;
        let schema = (serde_json::from_str::<Value>(&tool.schema).ok())
            .filter(|schema| schema["type"] == "object")
            .ok_or_else(|| {
                fail(format!("the schema of `{name}` must be JSON with \"type\": \"object\""))
            })?;
        if tools.iter().all(|earlier| earlier.name != *name) {
            let (name, description) = (name.clone(), tool.description.clone());
            tools.push(Arc::new(ToolDefinition { name, description, schema: schema.to_string() }));
        }
    }
    Ok(tools)
}
