//! Reading a stream of chunks. Servers leave out, or send as null, almost any member.

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use sideroom_api::{Part, Thinking, Usage};

use super::calls::{Calls, Fragment};
use super::{CAME_AS_CONTENT, CAME_AS_REASONING, Counts, REASONING_DETAILS};
use crate::api_error::ApiError;
use crate::exchange::OnProgress;
use crate::fault::Fault;
use crate::format::{Decoder, Flow};
use crate::{Finish, Progress, Reply};

#[derive(Deserialize)]
struct Chunk {
    choices: Option<Vec<Choice>>,
    usage: Option<Counts>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Choice {
    delta: Option<Delta>,
    finish_reason: Option<String>,
    /// What the provider behind OpenRouter said.
    native_finish_reason: Option<String>,
}

#[derive(Deserialize)]
struct Delta {
    /// Text, or a list of parts.
    content: Option<Value>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    reasoning_details: Option<Vec<Value>>,
    tool_calls: Option<Vec<Fragment>>,
}

#[derive(Default)]
pub(super) struct ChunkDecoder {
    thinking: Thinking,
    details: Vec<Value>,
    text: String,
    calls: Calls,
    refused: bool,
    usage: Usage,
    finish: Option<Finish>,
    is_done: bool,
}

impl Decoder for ChunkDecoder {
    fn read(&mut self, data: &str, on_progress: &mut OnProgress<'_>) -> Result<Flow, Fault> {
        if data.trim() == "[DONE]" {
            self.is_done = true;
            return Ok(Flow::Ended);
        }
        let chunk: Chunk = serde_json::from_str(data).map_err(Fault::unreadable)?;
        if chunk.error.is_some() {
            return Err(Fault::Api(ApiError::parse(data)));
        }
        if let Some(counts) = chunk.usage {
            self.usage = counts.into();
        }
        if let Some(choice) = chunk.choices.into_iter().flatten().next() {
            if let Some(delta) = choice.delta {
                self.add(delta, on_progress);
            }
            if let Some(reason) = non_empty(choice.finish_reason) {
                finish(&choice.native_finish_reason.unwrap_or_default())?;
                self.finish = Some(finish(&reason)?);
            }
        }
        Ok(Flow::More)
    }

    fn into_reply(self: Box<Self>) -> Option<Reply> {
        let calls: Vec<_> = self.calls.into_parts().collect();
        let is_whole = |part: &Part| match part {
            Part::ToolCall(call) => serde_json::from_str::<IgnoredAny>(&call.arguments).is_ok(),
            _ => true,
        };
        // Some servers give no finish reason, but end the stream in due form.
        let seems_whole = self.is_done
            && (!self.text.is_empty() || !calls.is_empty())
            && calls.iter().all(is_whole);
        let finish = self.finish.or(seems_whole.then_some(Finish::Complete))?;
        let details = Some(self.details).filter(|it| !it.is_empty()).map(|details| Thinking {
            text: String::new(),
            signature: Some(REASONING_DETAILS.into()),
            redacted: Some(Value::from(details).to_string()),
        });
        let thinking = (!self.thinking.text.is_empty()).then_some(self.thinking);
        let thinking = thinking.into_iter().chain(details).map(Part::Thinking);
        let parts = thinking.chain([Part::Text { text: self.text }]).chain(calls).collect();
        Some(Reply::new(parts, self.usage, if self.refused { Finish::Refused } else { finish }))
    }
}

impl ChunkDecoder {
    fn add(&mut self, delta: Delta, on_progress: &mut OnProgress<'_>) {
        // Some servers send the same text under both names.
        let thinking = non_empty(delta.reasoning_content).or_else(|| {
            let text = non_empty(delta.reasoning)?;
            self.thinking.signature.get_or_insert_with(|| CAME_AS_REASONING.into());
            Some(text)
        });
        let content = delta.content.unwrap_or_default();
        let thinking = thinking.or_else(|| {
            let parts = content.as_array()?.iter();
            let text = non_empty(Some(parts.map(|part| text_of(&part["thinking"])).collect()))?;
            self.thinking.signature.get_or_insert_with(|| CAME_AS_CONTENT.into());
            Some(text)
        });
        delta.reasoning_details.into_iter().flatten().for_each(|detail| self.add_detail(detail));
        if let Some(text) = thinking {
            on_progress(Progress::Thinking(&text));
            self.thinking.text += &text;
        }
        let refusal = non_empty(delta.refusal);
        self.refused |= refusal.is_some();
        for text in non_empty(Some(text_of(&content))).into_iter().chain(refusal) {
            on_progress(Progress::Text(&text));
            self.text += &text;
        }
        for fragment in delta.tool_calls.into_iter().flatten() {
            self.calls.add(fragment);
        }
    }

    /// A text or a summary comes in pieces, and its signature is that of the whole.
    fn add_detail(&mut self, piece: Value) {
        let goes_on = |last: &&mut Value| {
            matches!(piece["type"].as_str(), Some("reasoning.text" | "reasoning.summary"))
                && ["type", "index"].iter().all(|key| last[key] == piece[key])
        };
        let Some(last) = self.details.last_mut().filter(goes_on) else {
            return self.details.push(piece);
        };
        for (key, value) in piece.as_object().into_iter().flatten() {
            match (&mut last[key], value) {
                (Value::String(text), Value::String(more)) if key == "text" || key == "summary" => {
                    *text += more
                }
                (known, _) if !value.is_null() && value != "" => *known = value.clone(),
                _ => {}
            }
        }
    }
}

/// Of a text, or of the text parts in a list.
fn text_of(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

/// Servers have many words for success, so an unknown one is taken for that. Gemini's may follow a colon.
fn finish(reason: &str) -> Result<Finish, Fault> {
    match reason.rsplit(": ").next().unwrap_or(reason).to_lowercase().as_str() {
        "length" | "max_tokens" => Ok(Finish::OutputLimit),
        "model_length" | "model_context_window_exceeded" => Err(Fault::WindowFull),
        "content_filter" | "refusal" | "safety" | "sensitive" | "recitation" | "blocklist"
        | "prohibited_content" | "spii" => Ok(Finish::Refused),
        "error"
        | "abort"
        | "insufficient_system_resource"
        | "network_error"
        | "other"
        | "malformed_function_call"
        | "malformed_response"
        | "unexpected_tool_call"
        | "too_many_tool_calls"
        | "missing_thought_signature" => {
            Err(Fault::Broken(format!("its finish reason is {reason}")))
        }
        _ if reason.starts_with("content_filter") => Ok(Finish::Refused),
        _ => Ok(Finish::Complete),
    }
}
