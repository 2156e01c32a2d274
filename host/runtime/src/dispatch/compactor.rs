use std::sync::Arc;

use sideroom_api::{Attributed, Call, LoggedMessage};

use crate::claims::PluginSet;
use crate::convert;
use crate::deadline::Budget;
use crate::error::Cause;
use crate::plugin::invoke;

/// The last one loaded is asked first, so that the user's choice comes before a bundled one.
pub(super) async fn summarize(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    messages: Vec<LoggedMessage>,
    instructions: &str,
) -> Result<Attributed, String> {
    let cut = call.session.as_ref().map_or(0, |session| session.cut);
    let messages: Vec<_> =
        messages.into_iter().map(|it| convert::message(it.seq, it.message, cut)).collect();
    let compactors: Vec<_> = plugin_set.exporting("compactor").collect();
    let mut last_failure = None;
    for plugin in compactors.into_iter().rev() {
        if let Some((failed, why)) = last_failure.take() {
            super::warn(failed, call, &format!("It was skipped: {why}"));
        }
        let answer =
            invoke!(plugin, call, Budget::Call, compactor.call_summarize(&messages, instructions))
                .await;
        match answer.and_then(|answer| answer.map_err(|it| plugin.error(Cause::Failed(it.message))))
        {
            Ok(Some(text)) if !text.trim().is_empty() => {
                return Ok(Attributed { plugin: plugin.id().clone(), text });
            }
            Ok(_) => {}
            Err(error) => last_failure = Some((&**plugin, error.to_string())),
        }
    }
    Err(last_failure.map_or(
        "no enabled plugin gave a summary; see `sideroom plugin list`".into(),
        |(_, why)| why,
    ))
}
