//! Reading a stream of events. Kinds that the API adds later are skipped.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value};
use sideroom_api::{Part, Thinking, ToolCall, Usage};

use crate::api_error::ApiError;
use crate::exchange::OnProgress;
use crate::fault::Fault;
use crate::format::{Decoder, Flow};
use crate::{Finish, Progress, Reply};

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Event {
    MessageStart {
        message: Start,
    },
    ContentBlockStart {
        index: u64,
        content_block: Piece,
    },
    ContentBlockDelta {
        index: u64,
        delta: Piece,
    },
    ContentBlockStop {
        index: u64,
    },
    MessageDelta {
        delta: Stop,
        usage: Option<Counts>,
    },
    MessageStop,
    Error,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Start {
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Stop {
    stop_reason: Option<String>,
}

/// The start of a block, or a delta to one: they name their contents alike.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Piece {
    r#type: String,
    text: String,
    thinking: String,
    signature: Option<String>,
    data: Option<String>,
    id: String,
    name: String,
    input: Option<Map<String, Value>>,
    partial_json: String,
}

/// Totals so far, of which an event may give any.
#[derive(Default, Deserialize)]
struct Counts {
    input_tokens: Option<u32>,
    cache_creation_input_tokens: Option<u32>,
    cache_read_input_tokens: Option<u32>,
    output_tokens: Option<u32>,
}

struct Block {
    part: Part,
    /// Moves into the part when the block stops, so that half of one is never kept.
    signature: String,
    /// Arguments that came whole with the block's start, and count if none are streamed.
    input: Option<Map<String, Value>>,
}

#[derive(Default)]
pub(super) struct EventDecoder {
    blocks: BTreeMap<u64, Block>,
    counts: Counts,
    finish: Option<Finish>,
}

impl Decoder for EventDecoder {
    fn read(&mut self, data: &str, on_progress: &mut OnProgress<'_>) -> Result<Flow, Fault> {
        match serde_json::from_str(data).map_err(Fault::unreadable)? {
            Event::MessageStart { message } => self.counts.update(message.usage),
            Event::ContentBlockStart { index, content_block } => {
                self.blocks.extend(Block::start(content_block, on_progress).map(|it| (index, it)));
            }
            Event::ContentBlockDelta { index, delta } => {
                if let Some(block) = self.blocks.get_mut(&index) {
                    block.add(delta, on_progress);
                }
            }
            Event::ContentBlockStop { index } => {
                if let Some(block) = self.blocks.get_mut(&index) {
                    block.stop();
                }
            }
            Event::MessageDelta { delta, usage } => {
                self.counts.update(usage);
                self.finish = delta.stop_reason.as_deref().map(finish).transpose()?.or(self.finish);
            }
            Event::MessageStop => return Ok(Flow::Ended),
            Event::Error => return Err(Fault::Api(ApiError::parse(data))),
            Event::Other => {}
        }
        Ok(Flow::More)
    }

    fn into_reply(self: Box<Self>) -> Option<Reply> {
        let parts = self.blocks.into_values().map(|block| block.part).collect();
        Some(Reply::new(parts, self.counts.usage(), self.finish?))
    }
}

impl Block {
    fn start(mut piece: Piece, on_progress: &mut OnProgress<'_>) -> Option<Self> {
        let part = match piece.r#type.as_str() {
            "text" => Part::Text { text: String::new() },
            "thinking" | "redacted_thinking" => {
                Part::Thinking(Thinking { redacted: piece.data.take(), ..Thinking::default() })
            }
            "tool_use" => Part::ToolCall(ToolCall {
                id: std::mem::take(&mut piece.id),
                name: std::mem::take(&mut piece.name),
                arguments: String::new(),
            }),
            _ => return None,
        };
        let input = piece.input.take().filter(|input| !input.is_empty());
        let mut block = Self { part, signature: String::new(), input };
        block.add(piece, on_progress);
        Some(block)
    }

    fn add(&mut self, piece: Piece, on_progress: &mut OnProgress<'_>) {
        self.signature.extend(piece.signature);
        match &mut self.part {
            Part::Text { text } if !piece.text.is_empty() => {
                on_progress(Progress::Text(&piece.text));
                *text += &piece.text;
            }
            Part::Thinking(thinking) if !piece.thinking.is_empty() => {
                on_progress(Progress::Thinking(&piece.thinking));
                thinking.text += &piece.thinking;
            }
            Part::ToolCall(call) => call.arguments += &piece.partial_json,
            _ => {}
        }
    }

    fn stop(&mut self) {
        match (&mut self.part, self.input.take()) {
            (Part::Thinking(thinking), _) if !self.signature.is_empty() => {
                thinking.signature = Some(std::mem::take(&mut self.signature));
            }
            (Part::ToolCall(call), Some(input)) if call.arguments.is_empty() => {
                call.arguments = Value::Object(input).to_string();
            }
            _ => {}
        }
    }
}

fn finish(reason: &str) -> Result<Finish, Fault> {
    match reason {
        "max_tokens" => Ok(Finish::OutputLimit),
        "model_context_window_exceeded" => Err(Fault::WindowFull),
        "refusal" => Ok(Finish::Refused),
        _ => Ok(Finish::Complete),
    }
}

impl Counts {
    fn update(&mut self, newer: Option<Self>) {
        let Some(newer) = newer else { return };
        self.input_tokens = newer.input_tokens.or(self.input_tokens);
        self.cache_creation_input_tokens =
            newer.cache_creation_input_tokens.or(self.cache_creation_input_tokens);
        self.cache_read_input_tokens =
            newer.cache_read_input_tokens.or(self.cache_read_input_tokens);
        self.output_tokens = newer.output_tokens.or(self.output_tokens);
    }

    /// `input_tokens` leaves out what was read from the cache or written to it.
    fn usage(&self) -> Usage {
        let count = |tokens: Option<u32>| u64::from(tokens.unwrap_or(0));
        let cached_input = count(self.cache_read_input_tokens);
        let cache_written = count(self.cache_creation_input_tokens);
        Usage {
            input: count(self.input_tokens) + cached_input + cache_written,
            cached_input,
            cache_written,
            output: count(self.output_tokens),
        }
    }
}
