use std::sync::Arc;

use sideroom_api::{Call, Section, limit_advice};

use super::warn;
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::error::{CallError, Cause};
use crate::plugin::{Plugin, invoke};

pub(super) async fn collect(plugin_set: &PluginSet, call: &Arc<Call>) -> Vec<Section> {
    let mut sections = Vec::new();
    for plugin in plugin_set.exporting("prompt-sections").filter(|it| it.applies(call)) {
        match ask(plugin, call).await {
            Ok(own) => sections.extend(own),
            Err(error) => warn(plugin, call, &format!("Its prompt text was left out: {error}")),
        }
    }
    sections
}

async fn ask(plugin: &Plugin, call: &Arc<Call>) -> Result<Vec<Section>, CallError> {
    let sections = invoke!(plugin, call, Budget::Hook, prompt_sections.call_sections())
        .await?
        .map_err(|failure| plugin.error(Cause::Failed(failure.message)))?;
    let bytes: usize = sections.iter().map(|section| section.name.len() + section.text.len()).sum();
    let limit = plugin.profile.limits.message_bytes;
    if bytes > limit {
        let advice = limit_advice("message_bytes", limit);
        return Err(plugin.error(Cause::Failed(format!("it gave {bytes} bytes, and {advice}"))));
    }
    let owner = plugin.id().name();
    let sections = sections.into_iter().filter(|section| !section.text.trim().is_empty());
    Ok(sections
        .map(|it| Section { name: format!("{owner}:{}", it.name), order: it.order, text: it.text })
        .collect())
}
