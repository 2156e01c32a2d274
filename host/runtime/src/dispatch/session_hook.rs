use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{Call, Moment, PluginId, SessionId};

use super::{check_length, flatten, hooked, warn};
use crate::bindings::guest::session_hook::Moment as Told;
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::plugin::invoke;

/// The sessions whose start each plugin has been told of, and not yet their end.
#[derive(Default)]
pub(crate) struct StartedSessions(Mutex<HashSet<(PluginId, SessionId)>>);

impl StartedSessions {
    pub fn sessions(&self) -> Vec<SessionId> {
        let distinct: BTreeSet<_> = self.0.lock().iter().map(|(_, id)| id.clone()).collect();
        distinct.into_iter().collect()
    }
}

pub(super) async fn tell(
    plugin_set: &PluginSet,
    started: &StartedSessions,
    call: &Arc<Call>,
    moment: Moment,
) -> Result<(), String> {
    let Some(session) = call.session.as_ref().filter(|it| it.owner.is_none()) else {
        return Ok(());
    };
    for plugin in hooked(plugin_set, "session-hook", call) {
        let key = (plugin.id().clone(), session.id.clone());
        // Nobody may be there to answer at a start or an end, so those get a budget that cannot ask.
        let (told, budget) = match moment {
            Moment::Started if started.0.lock().insert(key.clone()) => {
                (Told::Started, Budget::Hook)
            }
            Moment::Ended if started.0.lock().remove(&key) => (Told::Ended, Budget::Hook),
            Moment::Started | Moment::Ended => continue,
            Moment::Forking => (Told::Forking, Budget::Call),
            Moment::Leaving => (Told::Leaving, Budget::Call),
        };
        let answer = invoke!(plugin, call, budget, session_hook.call_on_session(&told)).await;
        let objection = flatten(plugin, answer).and_then(|reason| {
            reason.iter().try_for_each(|it| check_length(plugin, it)).map(|()| reason)
        });
        match objection {
            Ok(Some(reason)) if budget == Budget::Call => {
                return Err(format!("the plugin {} objects: {reason}", plugin.id().name()));
            }
            Ok(_) => {}
            Err(error) => warn(plugin, call, &format!("Its session hook was skipped: {error}")),
        }
    }
    Ok(())
}
