use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use sideroom_api::{
    Call, Error, Message, ModelReply, ModelRequest, OnText, Part, Seq, Thinking, ToolCall, Usage,
};

use super::unclaimed;
use crate::bindings::guest::model_provider::{Request, Tool};
use crate::bindings::host::sessions;
use crate::claims::{Claim, PluginSet};
use crate::deadline::Budget;
use crate::error::Cause;
use crate::imports::State;
use crate::plugin::invoke;
use crate::{Runtime, convert};

impl Runtime {
    /// The models that plugins offer, as `provider/name`.
    pub fn models(&self) -> Vec<String> {
        let plugin_set = self.plugin_set();
        let mut models = Vec::new();
        for plugin in &plugin_set.enabled {
            let held = |model: &&String| plugin_set.holds(plugin, &Claim::provider_of(model));
            models.extend(plugin.manifest().models.iter().filter(held).cloned());
        }
        models
    }
}

pub(super) async fn reply_to(
    plugin_set: &PluginSet,
    call: &Arc<Call>,
    request: ModelRequest<'_>,
    on_text: OnText,
) -> Result<ModelReply, Error> {
    let claim = Claim::provider_of(request.model);
    let plugin = plugin_set
        .holder(&claim)
        .ok_or_else(|| Error::NotFound(unclaimed(plugin_set, &claim).message))?;
    let tools = request.tools.iter().map(|it| Tool {
        name: it.name.clone(),
        description: it.description.clone(),
        schema: it.schema.clone(),
    });
    let request = Request {
        model: request.model.split_once('/').map_or("", |(_, name)| name).into(),
        system: request.system.into(),
        tools: tools.collect(),
        messages: (1..)
            .zip(request.messages)
            .map(|(place, it)| with_signatures(place, it, request.model))
            .collect(),
        effort: request.effort.map(String::from),
    };
    let listen = |state: &mut State| state.on_text = Some(on_text);
    let mut cached = (0, 0);
    let mut note = |state: &mut State| cached = state.cached_tokens;
    let answer =
        invoke!(plugin, call, Budget::Call, model_provider.call_reply_to(&request), listen, note)
            .await;
    let reply = answer.map_err(|error| Error::Other(error.to_string()))?.map_err(|failure| {
        let text = plugin.error(Cause::Failed(failure.message)).to_string();
        if failure.status == 413 { Error::TooLarge(text) } else { Error::Other(text) }
    })?;
    // As with any provider, no count is trusted to be small enough to add up.
    let count = |tokens: u64| tokens.min(u32::MAX.into());
    let input = count(reply.input_tokens);
    let cached_input = cached.0.min(input);
    let cache_written = cached.1.min(input - cached_input);
    Ok(ModelReply {
        parts: spoken(reply.parts),
        usage: Usage { input, cached_input, cache_written, output: count(reply.output_tokens) },
        is_cut_off: reply.is_cut_off,
    })
}

/// The part `other` that signs the thinking before it.
#[derive(Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Extra {
    Signature { signature: String },
}

/// Only the model that has signed its thinking gets the signatures back.
fn with_signatures(place: Seq, mut message: Message, model: &str) -> sessions::Message {
    let (is_own, mut parts) = (message.model.as_deref() == Some(model), Vec::new());
    for mut part in std::mem::take(&mut message.parts) {
        let signature = match &mut part {
            Part::Thinking(thinking) if is_own => thinking.signature.take(),
            _ => None,
        };
        parts.push(part.into());
        let extra = signature.map(|signature| json!(Extra::Signature { signature }));
        parts.extend(extra.map(|it| sessions::Part::Other(it.to_string())));
    }
    sessions::Message { parts, ..convert::message(place, message, 0) }
}

fn spoken(given: Vec<sessions::Part>) -> Vec<Part> {
    let mut parts = Vec::new();
    for part in given {
        match part {
            sessions::Part::Text(text) => parts.push(Part::Text { text }),
            sessions::Part::Thinking(text) => {
                parts.push(Part::Thinking(Thinking { text, ..Thinking::default() }))
            }
            sessions::Part::ToolCall(sessions::ToolCall { id, name, arguments }) => {
                parts.push(Part::ToolCall(ToolCall { id, name, arguments }))
            }
            sessions::Part::Other(extra) => {
                if let (Some(Part::Thinking(thinking)), Ok(Extra::Signature { signature })) =
                    (parts.last_mut(), serde_json::from_str(&extra))
                {
                    thinking.signature = Some(signature);
                }
            }
            _ => {}
        }
    }
    parts
}
