//! Reading a stream of events. Kinds that the API adds later are skipped.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use sideroom_api::{Part, Thinking, ToolCall, Usage};

use super::PHASES;
use crate::api_error::ApiError;
use crate::exchange::OnProgress;
use crate::fault::Fault;
use crate::format::openai::Counts;
use crate::format::{Decoder, Flow};
use crate::{Finish, Progress, Reply};

const BETWEEN_SUMMARIES: &str = "\n\n";

/// Some servers, such as llama.cpp, give no `output_index`. An item is then known by its id.
#[derive(Deserialize)]
#[serde(tag = "type")]
enum Event {
    #[serde(rename = "response.output_item.added")]
    ItemAdded { output_index: Option<u64>, item: Item },
    #[serde(rename = "response.output_item.done")]
    ItemDone { output_index: Option<u64>, item: Item },
    #[serde(
        rename = "response.output_text.delta",
        alias = "response.refusal.delta",
        alias = "response.reasoning_summary_text.delta",
        alias = "response.reasoning_text.delta",
        alias = "response.function_call_arguments.delta"
    )]
    Delta { output_index: Option<u64>, item_id: Option<String>, delta: String },
    #[serde(rename = "response.reasoning_summary_part.added")]
    SummaryAdded { output_index: Option<u64>, item_id: Option<String> },
    #[serde(rename = "response.completed", alias = "response.incomplete")]
    Ended { response: Response },
    #[serde(rename = "response.failed")]
    Failed { response: Value },
    #[serde(rename = "error")]
    Error,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Response {
    status: Option<String>,
    incomplete_details: Option<Incomplete>,
    usage: Option<Counts>,
}

#[derive(Deserialize)]
struct Incomplete {
    reason: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item {
    Message {
        id: Option<String>,
        phase: Option<String>,
        content: Option<Vec<Content>>,
    },
    Reasoning {
        id: Option<String>,
        summary: Option<Vec<Content>>,
        encrypted_content: Option<String>,
    },
    FunctionCall {
        id: Option<String>,
        call_id: Option<String>,
        name: Option<String>,
        arguments: Option<String>,
    },
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct Content {
    text: Option<String>,
    refusal: Option<String>,
}

struct Output {
    item: Item,
    /// Until then, encrypted reasoning may be only a part of itself.
    is_done: bool,
    /// The text, summary or arguments so far.
    streamed: String,
}

#[derive(Default)]
pub(super) struct EventDecoder {
    outputs: BTreeMap<u64, Output>,
    usage: Usage,
    finish: Option<Finish>,
}

impl Decoder for EventDecoder {
    fn read(&mut self, data: &str, on_progress: &mut OnProgress<'_>) -> Result<Flow, Fault> {
        let event = match serde_json::from_str(data) {
            Ok(event) => event,
            // Gateways report errors as they do for chat completions.
            Err(_) if data.starts_with(r#"{"error""#) => Event::Error,
            Err(error) => return Err(Fault::unreadable(error)),
        };
        match event {
            Event::ItemAdded { output_index, item } => {
                let output = Output { item, is_done: false, streamed: String::new() };
                self.outputs.insert(output_index.unwrap_or(self.outputs.len() as u64), output);
            }
            Event::Delta { output_index, item_id, delta } => {
                let index = output_index.unwrap_or_else(|| self.index_of(item_id.as_deref()));
                if let Some(output) = self.outputs.get_mut(&index) {
                    output.add(&delta, on_progress);
                }
            }
            Event::SummaryAdded { output_index, item_id } => {
                let index = output_index.unwrap_or_else(|| self.index_of(item_id.as_deref()));
                let output = self.outputs.get_mut(&index);
                if let Some(output) = output.filter(|output| !output.streamed.is_empty()) {
                    output.add(BETWEEN_SUMMARIES, on_progress);
                }
            }
            Event::ItemDone { output_index, item } => {
                let index = output_index.unwrap_or_else(|| self.index_of(item.id()));
                let streamed = self.outputs.remove(&index).map(|output| output.streamed);
                let streamed = streamed.unwrap_or_default();
                let mut output = Output { item, is_done: true, streamed };
                // A server may stream only the start of an item, or none of it.
                if let Some(rest) = output.item.whole().strip_prefix(&output.streamed) {
                    output.add(rest, on_progress);
                }
                self.outputs.insert(index, output);
            }
            Event::Ended { response } => {
                self.finish = Some(self.finish_of(&response));
                self.usage = response.usage.map(Usage::from).unwrap_or_default();
                return Ok(Flow::Ended);
            }
            Event::Failed { response } => {
                return Err(Fault::Api(ApiError::parse(&response["error"].to_string())));
            }
            Event::Error => return Err(Fault::Api(ApiError::parse(data))),
            Event::Other => {}
        }
        Ok(Flow::More)
    }

    fn into_reply(self: Box<Self>) -> Option<Reply> {
        let parts = self.outputs.into_values().flat_map(Output::into_parts).collect();
        Some(Reply::new(parts, self.usage, self.finish?))
    }
}

impl EventDecoder {
    /// Of the newest open item that may be meant, or else of a new one.
    fn index_of(&self, id: Option<&str>) -> u64 {
        let is_meant =
            |output: &Output| !output.is_done && (id.is_none() || output.item.id() == id);
        let open = self.outputs.iter().rfind(|(_, output)| is_meant(output));
        open.map_or(self.outputs.len() as u64, |(index, _)| *index)
    }

    fn finish_of(&self, response: &Response) -> Finish {
        let reason = response.incomplete_details.as_ref().and_then(|it| it.reason.as_deref());
        if reason == Some("content_filter") || self.outputs.values().any(Output::is_refusal) {
            Finish::Refused
        } else if reason.is_some() || response.status.as_deref() == Some("incomplete") {
            Finish::OutputLimit
        } else {
            Finish::Complete
        }
    }
}

impl Item {
    fn id(&self) -> Option<&str> {
        match self {
            Self::Message { id, .. } | Self::Reasoning { id, .. } => id.as_deref(),
            Self::FunctionCall { id, call_id, .. } => id.as_deref().or(call_id.as_deref()),
            Self::Other => None,
        }
    }

    fn whole(&self) -> String {
        let join = |parts: &Option<Vec<Content>>, between| {
            let texts =
                parts.iter().flatten().filter_map(|it| it.text.clone().or(it.refusal.clone()));
            texts.collect::<Vec<_>>().join(between)
        };
        match self {
            Self::Message { content, .. } => join(content, ""),
            Self::Reasoning { summary, .. } => join(summary, BETWEEN_SUMMARIES),
            Self::FunctionCall { arguments, .. } => arguments.clone().unwrap_or_default(),
            Self::Other => String::new(),
        }
    }
}

impl Output {
    fn add(&mut self, text: &str, on_progress: &mut OnProgress<'_>) {
        match self.item {
            _ if text.is_empty() => {}
            Item::Message { .. } => on_progress(Progress::Text(text)),
            Item::Reasoning { .. } => on_progress(Progress::Thinking(text)),
            Item::FunctionCall { .. } | Item::Other => {}
        }
        self.streamed += text;
    }

    fn is_refusal(&self) -> bool {
        let Item::Message { content, .. } = &self.item else { return false };
        content.iter().flatten().any(|content| content.refusal.is_some())
    }

    fn into_parts(self) -> Vec<Part> {
        let Self { item, is_done, streamed: text } = self;
        match item {
            Item::Message { phase, .. } if !text.is_empty() => {
                let signature = phase.filter(|phase| PHASES.contains(&phase.as_str()));
                let label =
                    signature.is_some().then(|| Thinking { signature, ..Thinking::default() });
                label.map(Part::Thinking).into_iter().chain([Part::Text { text }]).collect()
            }
            Item::Reasoning { id, encrypted_content, .. } => {
                let sealed = id.zip(encrypted_content).filter(|(_, it)| is_done && !it.is_empty());
                let is_empty = text.is_empty() && sealed.is_none();
                let (signature, redacted) = sealed.unzip();
                let thinking = Part::Thinking(Thinking { text, signature, redacted });
                if is_empty { Vec::new() } else { vec![thinking] }
            }
            Item::FunctionCall { call_id, name, .. } => {
                let (id, name) = (call_id.unwrap_or_default(), name.unwrap_or_default());
                vec![Part::ToolCall(ToolCall { id, name, arguments: text })]
            }
            Item::Message { .. } | Item::Other => Vec::new(),
        }
    }
}
