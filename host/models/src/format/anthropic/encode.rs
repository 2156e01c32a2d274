//! Writing a request.

use std::borrow::Cow;
use std::num::NonZeroU32;
use std::sync::Arc;

use bytes::Bytes;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sideroom_api::{Message, Part, Role, Thinking};

use super::decode::EventDecoder;
use super::{Messages, cache};
use crate::format::portable::{self, NOTHING, is_blank, or_nothing};
use crate::format::{
    Decoder, Format, OPEN_MESSAGES, Replay, RequestOptions, Target, add_member, add_tools, to_json,
};
use crate::{Cached, Prompt};

/// The API demands a limit.
const MAX_OUTPUT_TOKENS: u32 = 32_000;

#[derive(Serialize)]
struct WireMessage<'a> {
    role: &'a str,
    content: Vec<Block<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text { text: &'a str },
    Image { source: Source<'a> },
    Thinking { thinking: &'a str, signature: &'a str },
    RedactedThinking { data: &'a str },
    ToolUse { id: Cow<'a, str>, name: String, input: &'a RawValue },
    ToolResult { tool_use_id: Cow<'a, str>, content: &'a str, is_error: bool },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Source<'a> {
    Base64 { media_type: &'a str, data: Cow<'a, str> },
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: Box<RawValue>,
}

impl Format for Messages {
    fn settings(
        &self,
        target: &Target,
        RequestOptions { effort, .. }: RequestOptions<'_>,
    ) -> Value {
        let mut settings = json!({
            "model": target.name,
            "stream": true,
            "max_tokens": target.max_output_tokens.map_or(MAX_OUTPUT_TOKENS, NonZeroU32::get),
            "cache_control": cache::marker(),
        });
        match effort {
            None => {}
            // Recent models think unless they are told not to.
            Some("none") => settings["thinking"] = json!({"type": "disabled"}),
            Some(effort) => {
                let effort = if effort == "minimal" { "low" } else { effort };
                settings["thinking"] = json!({"type": "adaptive", "display": "summarized"});
                settings["output_config"] = json!({"effort": effort});
            }
        }
        settings
    }

    fn prompt(&self, prompt: &Prompt, _: &Target) -> Vec<u8> {
        let mut bytes = Vec::new();
        add_tools(&mut bytes, prompt, |tool, input_schema| Tool {
            name: &tool.name,
            description: &tool.description,
            input_schema,
        });
        if !is_blank(&prompt.system) {
            let block =
                json!({"type": "text", "text": prompt.system, "cache_control": cache::marker()});
            add_member(&mut bytes, "system", &[block]);
        }
        bytes.extend(OPEN_MESSAGES);
        bytes
    }

    fn message(&self, message: &Message, target: &Target, replay: Replay) -> Vec<u8> {
        // A signature may also be bound to the system text and history that it was made under. Once
        // those have changed, the only repair is to leave the thinking out.
        let with_thinking = target.gets_thinking_of(message, replay);
        let mut content: Vec<_> =
            message.parts.iter().filter_map(|part| block(part, with_thinking)).collect();
        // A message may not end in thinking.
        while let Some(Block::Thinking { .. } | Block::RedactedThinking { .. }) = content.last() {
            content.pop();
        }
        match message.role {
            Role::Tool => content.first().map(to_json).unwrap_or_default(),
            Role::Assistant if content.is_empty() => Vec::new(),
            Role::Assistant => to_json(&WireMessage { role: "assistant", content }),
            Role::User | Role::Notice => {
                if content.is_empty() {
                    content.push(Block::Text { text: NOTHING });
                }
                to_json(&WireMessage { role: "user", content })
            }
        }
    }

    fn around_results(&self) -> (&'static str, &'static str) {
        (r#"{"role":"user","content":["#, "]}")
    }

    fn mark(&self, messages: &[Arc<Cached<Message>>], encoded: &mut [Bytes]) {
        cache::mark_request_before(messages, encoded);
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<EventDecoder>::default()
    }
}

fn block(part: &Part, with_thinking: bool) -> Option<Block<'_>> {
    Some(match part {
        Part::Text { text } if is_blank(text) => return None,
        Part::Text { text } => Block::Text { text },
        Part::File(_) => return None,
        Part::Image(image) => Block::Image {
            source: Source::Base64 {
                media_type: &image.media_type,
                data: crate::format::images::data(image),
            },
        },
        Part::Thinking(_) if !with_thinking => return None,
        Part::Thinking(Thinking { redacted: Some(data), .. }) => Block::RedactedThinking { data },
        Part::Thinking(Thinking { text, signature, .. }) => {
            Block::Thinking { thinking: text, signature: signature.as_deref()? }
        }
        Part::ToolCall(call) => Block::ToolUse {
            id: call_id(&call.id),
            name: portable::tool_name(&call.name),
            input: portable::arguments(&call.arguments),
        },
        Part::ToolResult(result) => Block::ToolResult {
            tool_use_id: call_id(&result.call_id),
            content: or_nothing(&result.text),
            is_error: result.is_error,
        },
    })
}

fn call_id(id: &str) -> Cow<'_, str> {
    portable::call_id(id, portable::is_identifier(id))
}
