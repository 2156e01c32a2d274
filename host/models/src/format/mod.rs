//! The wire formats, without I/O. A body is put together from pieces that are each encoded once.

mod anthropic;
mod images;
mod openai;
mod portable;
mod responses;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::ops::Range;
use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use serde_json::value::RawValue;
use sideroom_api::{Message, Role, ToolDefinition};

use crate::exchange::OnProgress;
use crate::fault::Fault;
use crate::{Api, Cached, Prompt, Reply, Request};

/// The model that a request is encoded for.
pub(crate) struct Target {
    /// `provider/name`
    pub id: Arc<str>,
    pub name: String,
    pub max_output_tokens: Option<NonZeroU32>,
    pub is_at_openai: bool,
}

impl Target {
    fn gets_thinking_of(&self, message: &Message, replay: Replay) -> bool {
        replay != Replay::Repaired && message.model.as_deref() == Some(&self.id)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RequestOptions<'a> {
    effort: Option<&'a str>,
    with_extras: bool,
    has_new_limit_name: bool,
}

/// What a request goes without, because the server refused it.
pub(crate) struct Omissions {
    /// Whether to ask for reasoning to be summarised and encrypted.
    pub with_extras: bool,
    /// Whether chat completions get `max_completion_tokens`, and so no `max_tokens`.
    pub has_new_limit_name: bool,
    pub replay: Replay,
    /// The messages that lose their images, and the reason to give the model.
    pub images: Option<(Range<usize>, String)>,
}

/// How earlier replies are sent back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Replay {
    AsWritten,
    /// The provider has refused their thinking.
    Repaired,
    /// The provider has refused the ids of their calls.
    WithShortIds,
}

const OPEN_MESSAGES: &[u8] = br#","messages":["#;

/// Enough for what a format puts between messages, so that a body without images is allocated once.
const ROOM_AROUND_MESSAGE: usize = 32;

pub(crate) trait Format: Sync {
    /// The members that come first in the body.
    fn settings(&self, target: &Target, settings: RequestOptions<'_>) -> serde_json::Value;

    /// The members that follow, up to and into the array of messages, which is left open.
    fn prompt(&self, prompt: &Prompt, target: &Target) -> Vec<u8>;

    /// Elements of that array, or nothing for a message that the API would refuse as empty.
    fn message(&self, message: &Message, target: &Target, replay: Replay) -> Vec<u8>;

    /// What opens and closes a run of tool results.
    fn around_results(&self) -> (&'static str, &'static str) {
        ("", "")
    }

    /// Adds the cache markers that move from request to request.
    fn mark(&self, _messages: &[Arc<Cached<Message>>], _encoded: &mut [Bytes]) {}

    fn decoder(&self) -> Box<dyn Decoder>;
}

pub(crate) trait Decoder: Send {
    /// Takes the data of one event.
    fn read(&mut self, data: &str, on_progress: &mut OnProgress<'_>) -> Result<Flow, Fault>;

    /// `None` unless the stream said that the reply is over.
    fn into_reply(self: Box<Self>) -> Option<Reply>;
}

#[derive(PartialEq, Eq)]
pub(crate) enum Flow {
    More,
    Ended,
}

pub(crate) fn of(api: Api) -> &'static dyn Format {
    match api {
        Api::OpenAi => &openai::ChatCompletions,
        Api::Responses => &responses::Responses,
        Api::Anthropic => &anthropic::Messages,
    }
}

/// The messages come last, so that a longer history only adds bytes before the closing `]}`.
pub(crate) fn body(
    format: &dyn Format,
    target: &Target,
    request: Request<'_>,
    omissions: &Omissions,
) -> Result<Bytes, Fault> {
    let Omissions { with_extras, has_new_limit_name, .. } = *omissions;
    let settings = RequestOptions { effort: request.effort, with_extras, has_new_limit_name };
    let mut settings = to_json(&format.settings(target, settings));
    // Reopens the object.
    settings.pop();
    let prompt = request.prompt.encoded(&target.id, |prompt| format.prompt(prompt, target));
    let encode = |message: &Message| format.message(message, target, omissions.replay);
    let mut encoded: Vec<_> =
        request.messages.iter().map(|it| it.encoded(&target.id, encode)).collect();
    for (at, message) in omissions.without_images(request) {
        encoded[at] = encode(&message).into();
    }
    format.mark(request.messages, &mut encoded);
    let messages: Vec<_> =
        request.messages.iter().zip(encoded).filter(|(_, bytes)| !bytes.is_empty()).collect();

    let sizes = messages.iter().map(|(_, bytes)| bytes.len() + ROOM_AROUND_MESSAGE);
    let mut body = Vec::with_capacity(settings.len() + prompt.len() + sizes.sum::<usize>());
    body.extend(&settings);
    body.extend_from_slice(&prompt);
    let mut separator = if prompt.ends_with(b"[") { "" } else { "," };
    for run in messages.chunk_by(|a, b| a.0.role == Role::Tool && b.0.role == Role::Tool) {
        let is_results = run[0].0.role == Role::Tool;
        let (open, close) = if is_results { format.around_results() } else { ("", "") };
        body.extend(separator.as_bytes());
        for (at, (message, bytes)) in run.iter().enumerate() {
            body.extend(if at == 0 { open.as_bytes() } else { b"," });
            match message.has_images() {
                true => images::append_filled(&mut body, bytes, request.load_image)?,
                false => body.extend_from_slice(bytes),
            }
        }
        body.extend(close.as_bytes());
        separator = ",";
    }
    body.extend(b"]}");
    Ok(body.into())
}

impl Omissions {
    /// The messages that lose an image, each with its place.
    pub fn without_images(&self, request: Request<'_>) -> Vec<(usize, Message)> {
        let Some((span, reason)) = &self.images else { return Vec::new() };
        let without =
            |at: usize| Some((at, portable::without_images(&request.messages[at], reason)?));
        span.clone().filter_map(without).collect()
    }
}

fn to_json(value: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(value).expect("wire types have only strings for keys")
}

/// Adds `,"name":value` to an open object.
fn add_member(object: &mut Vec<u8>, name: &str, value: &impl Serialize) {
    object.extend(format!(r#","{name}":"#).bytes());
    object.extend(to_json(value));
}

/// Adds the tools as `wire` writes each, given its schema. An empty list would be refused.
fn add_tools<'a, Tool: Serialize>(
    object: &mut Vec<u8>,
    prompt: &'a Prompt,
    wire: impl Fn(&'a ToolDefinition, Box<RawValue>) -> Tool,
) {
    let tools = prompt.tools.iter().map(|tool| wire(tool, portable::schema(&tool.schema)));
    if !prompt.tools.is_empty() {
        add_member(object, "tools", &tools.collect::<Vec<_>>());
    }
}

/// OpenAI matches a cached prefix reliably only under a key, and other servers may refuse one. It
/// comes from the system text, so that a fork has its parent's.
fn add_cache_key(object: &mut Vec<u8>, prompt: &Prompt, target: &Target) {
    if target.is_at_openai {
        let mut hasher = DefaultHasher::new();
        prompt.system.hash(&mut hasher);
        add_member(object, "prompt_cache_key", &format!("sideroom-{:016x}", hasher.finish()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn cache_key(api: Api, is_at_openai: bool, system: &str, said: &str) -> Option<String> {
        let target =
            Target { id: "p/m".into(), name: "m".into(), max_output_tokens: None, is_at_openai };
        let prompt = &Cached::new(Prompt { system: system.into(), tools: Vec::new() });
        let messages = &[Arc::new(Cached::new(Message::from_text(Role::User, said)))];
        let omissions = Omissions {
            with_extras: true,
            has_new_limit_name: false,
            replay: Replay::AsWritten,
            images: None,
        };
        let body = body(of(api), &target, Request::new(prompt, messages), &omissions).unwrap();
        let body: serde_json::Value = serde_json::from_slice(&body).unwrap();
        body["prompt_cache_key"].as_str().map(String::from)
    }

    #[test]
    fn only_openai_gets_a_cache_key_and_it_follows_the_system_text() {
        for api in [Api::OpenAi, Api::Responses] {
            let key = cache_key(api, true, "Be brief.", "Hello");
            assert_eq!(key, cache_key(api, true, "Be brief.", "Why?"));
            assert_ne!(key, cache_key(api, true, "Be kind.", "Hello"));
            assert_eq!(cache_key(api, false, "Be brief.", "Hello"), None);
        }
    }
}
