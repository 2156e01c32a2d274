//! Writing a request.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use sideroom_api::{Message, Part, Role, Thinking};

use super::decode::EventDecoder;
use super::{PHASES, Responses};
use crate::Prompt;
use crate::format::portable::{self, NOTHING, is_blank, or_nothing};
use crate::format::{
    Decoder, Format, Replay, RequestOptions, Target, add_cache_key, add_member, add_tools, to_json,
};

const CALL_ID_BYTES: usize = 64;

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'a str,
        content: Value,
        #[serde(skip_serializing_if = "Option::is_none")]
        phase: Option<&'a str>,
    },
    Reasoning {
        id: &'a str,
        summary: Vec<Value>,
        encrypted_content: &'a str,
    },
    FunctionCall {
        call_id: Cow<'a, str>,
        name: String,
        arguments: &'a str,
    },
    FunctionCallOutput {
        call_id: Cow<'a, str>,
        output: &'a str,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Tool<'a> {
    Function { name: &'a str, description: &'a str, parameters: Box<RawValue>, strict: bool },
}

impl Format for Responses {
    fn settings(
        &self,
        target: &Target,
        RequestOptions { effort, with_extras, .. }: RequestOptions<'_>,
    ) -> Value {
        let mut settings = json!({"model": target.name, "stream": true, "store": false});
        if with_extras {
            settings["include"] = json!(["reasoning.encrypted_content"]);
        }
        if let Some(effort) = effort {
            settings["reasoning"] = json!({"effort": effort});
            if with_extras && effort != "none" {
                settings["reasoning"]["summary"] = json!("auto");
            }
        }
        if let Some(tokens) = target.max_output_tokens {
            settings["max_output_tokens"] = json!(tokens);
        }
        settings
    }

    fn prompt(&self, prompt: &Prompt, target: &Target) -> Vec<u8> {
        let mut bytes = Vec::new();
        add_cache_key(&mut bytes, prompt, target);
        // Unless `strict` is off, the API makes every optional argument a required one.
        add_tools(&mut bytes, prompt, |tool, parameters| Tool::Function {
            name: &tool.name,
            description: &tool.description,
            parameters,
            strict: false,
        });
        if !is_blank(&prompt.system) {
            add_member(&mut bytes, "instructions", &prompt.system);
        }
        bytes.extend(br#","input":["#);
        bytes
    }

    fn message(&self, message: &Message, target: &Target, replay: Replay) -> Vec<u8> {
        match (message.role, message.parts.first()) {
            (Role::Assistant, _) => {
                let items = assistant(message, target.gets_thinking_of(message, replay));
                items.iter().map(to_json).collect::<Vec<_>>().join(&b',')
            }
            (Role::Tool, Some(Part::ToolResult(result))) => to_json(&Item::FunctionCallOutput {
                call_id: call_id(&result.call_id),
                output: or_nothing(&result.text),
            }),
            _ => to_json(&Item::Message { role: "user", content: user(message), phase: None }),
        }
    }

    fn decoder(&self) -> Box<dyn Decoder> {
        Box::<EventDecoder>::default()
    }
}

fn user(message: &Message) -> Value {
    let text = |text: &str| json!({"type": "input_text", "text": text});
    let content = message.parts.iter().filter_map(|part| match part {
        Part::Text { text: said } if !is_blank(said) => Some(text(said)),
        Part::Image(image) => {
            let url = portable::data_url(image);
            Some(json!({"type": "input_image", "image_url": url, "detail": "auto"}))
        }
        _ => None,
    });
    let content: Vec<_> = content.collect();
    if content.is_empty() { json!([text(NOTHING)]) } else { content.into() }
}

fn assistant(message: &Message, with_thinking: bool) -> Vec<Item<'_>> {
    let mut items = Vec::new();
    let mut label = None;
    for part in &message.parts {
        let phase = label.take();
        match part {
            Part::Text { text } if !is_blank(text) => {
                items.push(Item::Message { role: "assistant", content: json!(text), phase });
            }
            Part::Thinking(Thinking { text, signature: Some(id), redacted }) if with_thinking => {
                label = PHASES.into_iter().find(|phase| phase == id);
                let summary =
                    (!text.is_empty()).then(|| json!({"type": "summary_text", "text": text}));
                items.extend(redacted.as_deref().map(|encrypted_content| Item::Reasoning {
                    id,
                    summary: summary.into_iter().collect(),
                    encrypted_content,
                }));
            }
            Part::ToolCall(call) => items.push(Item::FunctionCall {
                call_id: call_id(&call.id),
                name: portable::tool_name(&call.name),
                arguments: portable::arguments(&call.arguments).get(),
            }),
            _ => {}
        }
    }
    // Reasoning is refused without the item that it led to.
    while let Some(Item::Reasoning { .. }) = items.last() {
        items.pop();
    }
    items
}

fn call_id(id: &str) -> Cow<'_, str> {
    portable::call_id(id, id.len() <= CALL_ID_BYTES && portable::is_identifier(id))
}
