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
    for (_, tool) in added(plugin_set, call) {
        if tools.iter().all(|it| it.name != tool.name) {
            tools.push(tool.clone());
        }
    }
    tools
}

/// The tools that plugins have added to the call's session, but for those whose name has an owner.
fn added<'a>(
    plugin_set: &'a PluginSet,
    call: &'a Call,
) -> impl Iterator<Item = (&'a Arc<Plugin>, &'a Arc<ToolDefinition>)> {
    let own = plugin_set.exporting("added-tool-runner").filter_map(|plugin| {
        let adjustment = call.session.as_ref()?.settings.adjustments.get(plugin.id())?;
        Some(adjustment.added_tools.iter().map(move |tool| (plugin, tool)))
    });
    own.flatten().filter(|(_, tool)| !plugin_set.is_taken(&Claim::Tool(tool.name.clone())))
}

pub(super) async fn run(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    name: &str,
    arguments: &str,
) -> ToolOutput {
    let claim = Claim::Tool(name.into());
    let adder = || added(plugin_set, call).find(|(_, tool)| tool.name == name);
    let holder = plugin_set.holder(&claim);
    if let Some((plugin, export)) =
        holder.and_then(|it| Some((it, it.manifest().functions.get(name)?)))
    {
        return crate::functions::run(plugin, call, export, arguments).await;
    }
    let answer = if let Some(plugin) = holder {
        invoke!(plugin, call, Budget::Call, tool_provider.call_run_tool(name, arguments)).await
    } else if let Some((plugin, _)) = adder() {
        let json = arguments.to_owned();
        invoke!(plugin, call, Budget::Call, added_tool_runner.call_run_added_tool(name, &json))
            .await
    } else {
        return ToolOutput::error(unclaimed(plugin_set, &claim).message);
    };
    match answer {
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
        let schema = checked_schema(name, &tool.schema).map_err(fail)?;
        if tools.iter().all(|earlier| earlier.name != *name) {
            let (name, description) = (name.clone(), tool.description.clone());
            tools.push(Arc::new(ToolDefinition { name, description, schema }));
        }
    }
    Ok(tools)
}

/// The schema of a tool, as a request carries it.
pub(crate) fn checked_schema(tool: &str, text: &str) -> Result<String, String> {
    let schema = serde_json::from_str::<Value>(text).ok().filter(|it| it["type"] == "object");
    let malformed = || format!("the schema of `{tool}` must be JSON with \"type\": \"object\"");
    schema.map(|it| it.to_string()).ok_or_else(malformed)
}
