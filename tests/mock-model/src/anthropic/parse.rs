//! Reading and checking a request.

use serde::Deserialize;
use serde_json::Value;

use super::cache;
use crate::request::Content;
use crate::rules::{self, Checked, is_identifier, require, signature};
use crate::{Call, Message, Role, Tool};

#[derive(Deserialize)]
struct Body {
    model: String,
    stream: bool,
    max_tokens: u64,
    output_config: Option<OutputConfig>,
    system: Option<Blocks>,
    #[serde(default)]
    tools: Vec<Definition>,
    messages: Vec<WireMessage>,
}

#[derive(Deserialize)]
struct OutputConfig {
    effort: Option<String>,
}

#[derive(Deserialize)]
struct Definition {
    name: String,
    #[serde(default)]
    description: String,
    input_schema: Value,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WireMessage {
    role: String,
    content: Blocks,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Blocks {
    Text(String),
    List(Vec<Block>),
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text {
        text: String,
    },
    Image {
        source: Source,
    },
    Thinking {
        thinking: String,
        signature: String,
    },
    RedactedThinking {
        data: String,
    },
    ToolUse {
        id: String,
        name: String,
        input: Value,
    },
    ToolResult {
        tool_use_id: String,
        content: Option<Blocks>,
        #[serde(default)]
        is_error: bool,
    },
}

#[derive(Deserialize)]
struct Source {
    media_type: String,
    data: String,
}

impl Blocks {
    fn into_list(self) -> Vec<Block> {
        match self {
            Self::Text(text) => vec![Block::Text { text }],
            Self::List(blocks) => blocks,
        }
    }
}

pub(crate) fn parse(body: &[u8]) -> Checked<Content> {
    let mut parsed = Content { prefixes: cache::prefixes(body)?, ..Content::default() };
    let body: Body = rules::parse(body)?;
    require!(body.stream, "the mock only streams");
    require!(body.max_tokens > 0, "max_tokens is 0");
    let model = &body.model;
    if let Some(effort) = body.output_config.and_then(|config| config.effort) {
        let levels = ["low", "medium", "high", "xhigh", "max"];
        require!(levels.contains(&effort.as_str()), "there is no effort {effort}");
        parsed.effort = Some(effort);
    }
    if let Some(system) = body.system {
        parsed.system = message(model, Role::User, system.into_list())?.text;
    }
    for Definition { name, description, input_schema: schema } in body.tools {
        parsed.tools.push(Tool { name, description, schema });
    }
    for WireMessage { role, content } in body.messages {
        let mut blocks = content.into_list();
        require!(!blocks.is_empty(), "a message has no content");
        let role = match role.as_str() {
            "user" => Role::User,
            "assistant" => Role::Assistant,
            _ => return Err(format!("there is no role {role}")),
        };
        let is_result = |block: &&Block| matches!(block, Block::ToolResult { .. });
        let results = blocks.iter().take_while(is_result).count();
        if results > 0 {
            require!(role == Role::User, "a tool_result is in an assistant message");
            require!(
                parsed.messages.last().is_some_and(|last| last.role == Role::Assistant),
                "all tool_result blocks must be in the message right after their tool_use"
            );
        }
        for block in blocks.drain(..results) {
            if let Block::ToolResult { tool_use_id, content, is_error } = block {
                let content = content.map(Blocks::into_list).unwrap_or_default();
                require!(!is_error || !content.is_empty(), "a failed tool_result is empty");
                let result = message(model, Role::Tool, content)?;
                parsed.messages.push(Message { result_of: Some(tool_use_id), is_error, ..result });
            }
        }
        if !blocks.is_empty() {
            parsed.messages.push(message(model, role, blocks)?);
        }
    }
    Ok(Content { model: body.model, ..parsed })
}

fn message(model: &str, role: Role, blocks: Vec<Block>) -> Checked<Message> {
    require!(
        !matches!(blocks.last(), Some(Block::Thinking { .. } | Block::RedactedThinking { .. })),
        "a message ends with thinking"
    );
    let mut message = Message { role, ..Message::default() };
    for block in blocks {
        match (role, block) {
            (_, Block::Text { text }) => {
                require!(!text.trim().is_empty(), "a text block is empty or only white space");
                message.text += &text;
            }
            (Role::User | Role::Tool, Block::Image { source }) => {
                message.images.push(format!("data:{};base64,{}", source.media_type, source.data));
            }
            (Role::Assistant, Block::Thinking { thinking, signature: given }) => {
                require!(given == signature(model, &thinking), "{model} did not sign {thinking:?}");
                message.thinking += &thinking;
            }
            (Role::Assistant, Block::RedactedThinking { data }) => message.thinking += &data,
            (Role::Assistant, Block::ToolUse { id, name, input }) => {
                require!(is_identifier(&id), "the tool_use id {id:?} is illegal");
                message.calls.push(Call { id, name, arguments: input });
            }
            _ => return Err(format!("a block is out of place in a {role:?} message")),
        }
    }
    Ok(message)
}
