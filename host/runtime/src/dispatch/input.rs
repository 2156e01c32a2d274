use std::sync::Arc;

use sideroom_api::{Call, Input};
use sideroom_manifest::Watcher;

use super::{check_length, flatten, warn};
use crate::bindings::guest::input_hook::InputVerdict;
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::error::CallError;
use crate::plugin::{Plugin, invoke};

pub(super) async fn filter(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    mut text: String,
) -> Result<Input, String> {
    for plugin in plugin_set.exporting("input-hook") {
        match ask(plugin, call, &text).await {
            Ok(InputVerdict::Pass) => {}
            Ok(InputVerdict::Rewrite(new)) => text = new,
            Ok(InputVerdict::Handled(shown)) => return Ok(Input::Handled(shown)),
            Err(error) if plugin.only_watches(Watcher::Input) => {
                warn(plugin, call, &format!("Its input hook was skipped: {error}"))
            }
            Err(error) => return Err(error.into_refusal("The message was not sent")),
        }
    }
    Ok(Input::Send(text))
}

async fn ask(plugin: &Plugin, call: &Arc<Call>, text: &str) -> Result<InputVerdict, CallError> {
    let answer = invoke!(plugin, call, Budget::Call, input_hook.call_on_input(text)).await;
    let verdict = flatten(plugin, answer)?;
    if let InputVerdict::Rewrite(text) | InputVerdict::Handled(text) = &verdict {
        plugin.check_may_change(Watcher::Input)?;
        check_length(plugin, text)?;
    }
    Ok(verdict)
}
