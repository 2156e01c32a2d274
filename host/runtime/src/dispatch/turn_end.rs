use std::sync::Arc;

use sideroom_api::{Attributed, Call};

use super::{check_length, flatten, warn};
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::error::CallError;
use crate::plugin::{Plugin, invoke};

pub(super) async fn follow_ups(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    answer: &str,
    rounds: u32,
) -> Vec<Attributed> {
    let owner = call.session.as_ref().and_then(|session| session.owner.as_ref());
    let mut messages = Vec::new();
    for plugin in plugin_set.exporting("turn-end-hook") {
        if owner.is_some_and(|owner| owner != plugin.id()) {
            continue;
        }
        match ask(plugin, call, answer, rounds).await {
            Ok(text) => {
                messages.extend(text.map(|text| Attributed { plugin: plugin.id().clone(), text }))
            }
            Err(error) => warn(plugin, call, &format!("Its turn-end hook was skipped: {error}")),
        }
    }
    messages
}

async fn ask(
    plugin: &Plugin,
    call: &Arc<Call>,
    answer: &str,
    rounds: u32,
) -> Result<Option<String>, CallError> {
    let asked =
        invoke!(plugin, call, Budget::Call, turn_end_hook.call_before_turn_end(answer, rounds));
    let text = flatten(plugin, asked.await)?.filter(|text| !text.trim().is_empty());
    text.iter().try_for_each(|text| check_length(plugin, text))?;
    Ok(text)
}
