use std::sync::Arc;

use sideroom_api::{Call, ContextEditor, ContextHook};
use sideroom_manifest::Watcher;

use super::{flatten, hooked, warn};
use crate::claims::PluginSet;
use crate::convert::all;
use crate::deadline::Budget;
use crate::imports::State;
use crate::plugin::invoke;

pub(super) fn hooks(plugin_set: &PluginSet, call: &Call) -> Vec<ContextHook> {
    hooked(plugin_set, "context-hook", call)
        .map(|plugin| ContextHook { plugin: plugin.id().clone(), version: plugin.serial })
        .collect()
}

pub(super) async fn edit(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    hook: &ContextHook,
    editor: Arc<dyn ContextEditor>,
) -> Result<(), String> {
    // It may have been disabled just now.
    let Some(plugin) = plugin_set.exporting("context-hook").find(|it| *it.id() == hook.plugin)
    else {
        return Ok(());
    };
    let fresh = all(editor.fresh());
    let lend = |state: &mut State| state.context = Some(editor);
    let answer =
        invoke!(plugin, call, Budget::Hook, context_hook.call_edit_context(&fresh), lend, |_| ());
    match flatten(plugin, answer.await) {
        Err(error) if plugin.only_watches(Watcher::Context) => {
            warn(plugin, call, &format!("Its context hook was skipped: {error}"));
            Ok(())
        }
        edited => edited.map_err(|error| error.into_refusal("Nothing was sent to the model")),
    }
}
