use std::sync::Arc;

use sideroom_api::{
    Call, Error, ModelReply, ModelRequest, OnText, Part, Thinking, ToolCall, Usage,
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
            .map(|(place, it)| convert::message(place, it, 0))
            .collect(),
        effort: request.effort.map(String::from),
    };
    let listen = |state: &mut State| state.on_text = Some(on_text);
    let answer =
        invoke!(plugin, call, Budget::Call, model_provider.call_reply_to(&request), listen, |_| ())
            .await;
    let reply = answer.map_err(|error| Error::Other(error.to_string()))?.map_err(|failure| {
        let text = plugin.error(Cause::Failed(failure.message)).to_string();
        if failure.status == 413 { Error::TooLarge(text) } else { Error::Other(text) }
    })?;
    // As with any provider, no count is trusted to be small enough to add up.
    let count = |tokens: u64| tokens.min(u32::MAX.into());
    Ok(ModelReply {
        parts: reply.parts.into_iter().filter_map(spoken).collect(),
        usage: Usage {
            input: count(reply.input_tokens),
            output: count(reply.output_tokens),
            ..Usage::default()
        },
        is_cut_off: reply.is_cut_off,
    })
}

fn spoken(part: sessions::Part) -> Option<Part> {
    match part {
        sessions::Part::Text(text) => Some(Part::Text { text }),
        sessions::Part::Thinking(text) => {
            Some(Part::Thinking(Thinking { text, ..Thinking::default() }))
        }
        sessions::Part::ToolCall(sessions::ToolCall { id, name, arguments }) => {
            Some(Part::ToolCall(ToolCall { id, name, arguments }))
        }
        _ => None,
    }
}
