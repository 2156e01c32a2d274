use std::sync::Arc;

use sideroom_api::{Call, CheckChoice, ModelChoice, PluginId};

use super::{flatten, warn};
use crate::bindings::guest::model_chooser::ModelChoice as Chosen;
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::error::Cause;
use crate::plugin::invoke;

/// The last one loaded is asked first, as among compactors.
pub(super) async fn choose(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    usual: &ModelChoice,
    step: u32,
    check: CheckChoice<'_>,
) -> Option<(PluginId, ModelChoice)> {
    let choosers: Vec<_> = plugin_set.exporting("model-chooser").collect();
    for plugin in choosers.into_iter().rev() {
        let usual = Chosen { model: usual.model.clone(), effort: usual.effort.clone() };
        let answer =
            invoke!(plugin, call, Budget::Hook, model_chooser.call_choose_model(&usual, step));
        let checked = |Chosen { model, effort }| {
            let choice = ModelChoice { model, effort };
            check(&choice).map_err(|why| plugin.error(Cause::Failed(why.to_string())))?;
            Ok(choice)
        };
        match flatten(plugin, answer.await).and_then(|it| it.map(checked).transpose()) {
            Ok(Some(choice)) => return Some((plugin.id().clone(), choice)),
            Ok(None) => {}
            Err(error) => warn(plugin, call, &format!("Its choice of model was skipped: {error}")),
        }
    }
    None
}
