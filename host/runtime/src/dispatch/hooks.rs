use std::sync::Arc;

use sideroom_api::{Attributed, Call, Clearance, PluginId, ToolOutput};
use sideroom_manifest::Watcher;

use super::warn;
use crate::bindings::guest::tool_hooks::{Amendment, Verdict};
use crate::bindings::host::tools::Output;
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::plugin::{Plugin, invoke};

/// After a rewrite the other hooks are asked again, so each one has passed the final arguments.
/// A plugin rewrites once, which bounds the rounds.
pub(super) async fn before(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    name: &str,
    original: &str,
) -> Result<Clearance, String> {
    let mut rewriters: Vec<&PluginId> = Vec::new();
    let mut clearance = Clearance::default();
    'round: loop {
        for plugin in &plugin_set.enabled {
            let wrote_these = rewriters.last() == Some(&plugin.id());
            if wrote_these || !hooks(plugin, &plugin.manifest().before_tool, call, name) {
                continue;
            }
            let arguments = clearance.rewritten.as_deref().unwrap_or(original);
            if !plugin.applies_to_tool(call, arguments) {
                continue;
            }
            let verdict =
                invoke!(plugin, call, Budget::Hook, tool_hooks.call_before_tool(name, arguments));
            match verdict.await.map_err(|error| error.into_denial())? {
                Verdict::Rewrite(new) if new != arguments && !rewriters.contains(&plugin.id()) => {
                    rewriters.push(plugin.id());
                    clearance = Clearance { rewritten: Some(new), ..Clearance::default() };
                    continue 'round;
                }
                Verdict::Pass | Verdict::Rewrite(_) => {}
                Verdict::Deny(reason) => {
                    return Err(format!("Denied by the plugin {}: {reason}", plugin.id().name()));
                }
                Verdict::Ask(text) => {
                    clearance.asks.push(Attributed { plugin: plugin.id().clone(), text });
                }
                Verdict::Answer(output) => drop(clearance.answer.get_or_insert(output.into())),
            }
        }
        return Ok(clearance);
    }
}

pub(super) fn any_after(plugin_set: &PluginSet, call: &Call, name: &str) -> bool {
    plugin_set.enabled.iter().any(|plugin| hooks(plugin, &plugin.manifest().after_tool, call, name))
}

pub(super) async fn after(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    name: &str,
    arguments: &str,
    output: &mut ToolOutput,
) -> Vec<Attributed> {
    let mut contexts = Vec::new();
    for plugin in &plugin_set.enabled {
        if !hooks(plugin, &plugin.manifest().after_tool, call, name)
            || !plugin.applies_to_tool(call, arguments)
        {
            continue;
        }
        let seen = Output { text: output.text.clone(), is_error: output.is_error };
        let amendment =
            invoke!(plugin, call, Budget::Hook, tool_hooks.call_after_tool(name, arguments, &seen));
        let amendment = amendment.await.and_then(|amendment| match amendment.output {
            Some(_) => plugin.check_may_change(Watcher::AfterTool).map(|()| amendment),
            None => Ok(amendment),
        });
        match amendment {
            Ok(Amendment { output: replacement, context }) => {
                if let Some(Output { text, is_error }) = replacement {
                    (output.text, output.is_error) = (text, is_error);
                }
                contexts
                    .extend(context.map(|text| Attributed { plugin: plugin.id().clone(), text }));
            }
            Err(error) if plugin.only_watches(Watcher::AfterTool) => {
                warn(plugin, call, &format!("Its after-tool hook was skipped: {error}"))
            }
            Err(error) => {
                // A trap's own words may quote the result, so only the user gets those.
                let withheld = "The call has run, but its result is withheld";
                *output = ToolOutput::error(error.without_cause().into_refusal(withheld));
                warn(plugin, call, &error.into_refusal(withheld));
                return Vec::new();
            }
        }
    }
    contexts
}

/// A call that a plugin starts skips that plugin's own hooks.
fn hooks(plugin: &Plugin, claimed: &[String], call: &Call, tool: &str) -> bool {
    claimed.iter().any(|name| name == "*" || name == tool)
        && call.caller.plugin() != Some(plugin.id())
}
