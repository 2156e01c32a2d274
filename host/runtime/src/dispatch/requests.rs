use std::sync::Arc;

use serde_json::{Map, Value};
use sideroom_api::{Call, parse_json};

use super::{check_length, flatten, hooked, warn};
use crate::claims::PluginSet;
use crate::deadline::Budget;
use crate::error::{CallError, Cause};
use crate::plugin::{Plugin, invoke};

/// The members, in any provider's format, on which a well-formed request and a readable reply depend.
const FIXED: [&str; 7] =
    ["input", "instructions", "messages", "model", "stream", "system", "tools"];

type Members = Map<String, Value>;

/// Each plugin sees the host's own body. Where two set one member, the one loaded last wins.
pub(super) async fn changes(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    model: &str,
    body: &str,
) -> Members {
    let mut changes = Members::new();
    for plugin in hooked(plugin_set, "request-hook", call) {
        match ask(plugin, call, model, body).await {
            Ok(own) => changes.extend(own),
            Err(error) => warn(plugin, call, &format!("Its request hook was skipped: {error}")),
        }
    }
    changes
}

async fn ask(
    plugin: &Plugin,
    call: &Arc<Call>,
    model: &str,
    body: &str,
) -> Result<Members, CallError> {
    let body = body.to_owned();
    let answer = invoke!(plugin, call, Budget::Hook, request_hook.call_on_request(model, &body));
    let Some(text) = flatten(plugin, answer.await)? else { return Ok(Members::new()) };
    check_length(plugin, &text)?;
    let why = match parse_json(text.as_bytes(), &plugin.profile.limits) {
        Ok(Value::Object(members)) => match FIXED.iter().find(|it| members.contains_key(**it)) {
            None => return Ok(members),
            Some(name) => format!("`{name}` cannot be changed; return only the settings to change"),
        },
        Ok(_) => "it must return an object, or nothing".into(),
        Err(error) => error.to_string(),
    };
    Err(plugin.error(Cause::Failed(why)))
}
