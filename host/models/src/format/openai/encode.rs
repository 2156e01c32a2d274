//! Writing a request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sideroom_api::{Message, Part, Role, ToolCall};

use super::decode::ChunkDecoder;
use super::{
    CAME_AS_CONTENT, CAME_AS_REASONING, ChatCompletions, EXTRA_CONTENT, REASONING_DETAILS,
};
use crate::format::portable::{self, is_blank, or_nothing};
use crate::format::{
    Decoder, Format, OPEN_MESSAGES, Replay, RequestOptions, Target, add_cache_key, add_tools,
    to_json,
};
use crate::{Prompt, call_ids};

const CALL_ID_BYTES: usize = 40;

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum WireMessage<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Value,
    },
    Assistant {
        content: &'a str,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Value>,
    },
    Tool {
        tool_call_id: Cow<'a, str>,
        content: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", content = "function", rename_all = "snake_case")]
enum Tool<'a> {
    Function { name: &'a str, description: &'a str, parameters: Box<RawValue> },
}

impl Format for ChatCompletions {
    fn settings(
        &self,
        target: &Target,
        RequestOptions { effort, has_new_limit_name, .. }: RequestOptions<'_>,
    ) -> Value {
        let mut settings = json!({
            "model": target.name,
            "stream": true,
            "stream_options": {"include_usage": true},
        });
        if let Some(effort) = effort {
            settings["reasoning_effort"] = json!(effort);
        }
        if let Some(tokens) = target.max_output_tokens {
            // OpenAI's reasoning models refuse the old name, and other servers ignore the new one.
            let key = if has_new_limit_name { "max_completion_tokens" } else { "max_tokens" };
            settings[key] = json!(tokens);
        }
        settings
    }

    fn prompt(&self, prompt: &Prompt, target: &Target) -> Vec<u8> {
        let mut bytes = Vec::new();
        add_cache_key(&mut bytes, prompt, target);
        add_tools(&mut bytes, prompt, |tool, parameters| Tool::Function {
            name: &tool.name,
            description: &tool.description,
            parameters,
        });
        bytes.extend(OPEN_MESSAGES);
        if !is_blank(&prompt.system) {
            bytes.extend(to_json(&WireMessage::System { content: &prompt.system }));
        }
        bytes
    }

    fn message(&self, message: &Message, target: &Target, replay: Replay) -> Vec<u8> {
        match (message.role, message.parts.first()) {
            (Role::Assistant, _) => assistant(message, target, replay),
            (Role::Tool, Some(Part::ToolResult(result))) => to_json(&WireMessage::Tool {
                tool_call_id: call_id(&result.call_id, replay),
                content: or_nothing(&result.text),
            }),
            _ => to_json(&WireMessage::User { content: user_content(message) }),
        }
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<ChunkDecoder>::default()
    }
}

/// A plain string where it can be, since some servers take nothing else.
fn user_content(message: &Message) -> Value {
    if !message.parts.iter().any(|part| matches!(part, Part::Image(_))) {
        return or_nothing(&message.text()).into();
    }
    let parts = message.parts.iter().filter_map(|part| match part {
        Part::Text { text } if !is_blank(text) => Some(json!({"type": "text", "text": text})),
        Part::Image(image) => {
            Some(json!({"type": "image_url", "image_url": {"url": portable::data_url(image)}}))
        }
        _ => None,
    });
    parts.collect()
}

fn assistant(message: &Message, target: &Target, replay: Replay) -> Vec<u8> {
    let content = message.text();
    let is_own = message.model.as_deref() == Some(&target.id);
    let tool_calls = calls(message, is_own, replay);
    if is_blank(&content) && tool_calls.is_empty() {
        return Vec::new();
    }
    let thinking = message.parts.iter().find_map(|part| match part {
        // The same model may have been asked in another format before.
        Part::Thinking(it) if is_own && it.redacted.is_none() && !it.text.is_empty() => Some(it),
        _ => None,
    });
    let (reasoning_content, reasoning) = match thinking {
        Some(it) if it.signature.as_deref() == Some(CAME_AS_REASONING) => (None, Some(&*it.text)),
        Some(it) if it.signature.as_deref() == Some(CAME_AS_CONTENT) => (None, None),
        Some(it) => (Some(&*it.text), None),
        // DeepSeek wants the member even on messages that another model wrote.
        None => ((replay == Replay::Repaired).then_some(""), None),
    };
    let reasoning_details = message.parts.iter().find_map(|part| match part {
        Part::Thinking(it) if it.signature.as_deref() == Some(REASONING_DETAILS) => {
            serde_json::from_str(it.redacted.as_deref()?).ok()
        }
        _ => None,
    });
    let reasoning_details = reasoning_details.filter(|_| target.gets_thinking_of(message, replay));
    to_json(&WireMessage::Assistant {
        content: &content,
        reasoning_content,
        reasoning,
        reasoning_details,
        tool_calls,
    })
}

fn calls(message: &Message, is_own: bool, replay: Replay) -> Vec<Value> {
    let (mut calls, mut extra) = (Vec::new(), None::<Value>);
    for part in &message.parts {
        match part {
            Part::Thinking(it) if is_own && it.signature.as_deref() == Some(EXTRA_CONTENT) => {
                extra = it.redacted.as_deref().and_then(|json| serde_json::from_str(json).ok());
            }
            Part::ToolCall(it) => {
                let mut call = call(it, replay);
                if let Some(extra) = extra.take() {
                    call[EXTRA_CONTENT] = extra;
                }
                calls.push(call);
            }
            _ => {}
        }
    }
    calls
}

fn call(call: &ToolCall, replay: Replay) -> Value {
    json!({
        "id": call_id(&call.id, replay),
        "type": "function",
        "function": {
            "name": portable::tool_name(&call.name),
            "arguments": portable::arguments(&call.arguments).get(),
        },
    })
}

fn call_id(id: &str, replay: Replay) -> Cow<'_, str> {
    let is_legal = match replay {
        Replay::WithShortIds => call_ids::is_short(id),
        Replay::AsWritten | Replay::Repaired => id.len() <= CALL_ID_BYTES,
    };
    portable::call_id(id, is_legal)
}
