//! Reading a stream of chunks. Servers leave out, or send as null, almost any member.

use serde::Deserialize;
use serde::de::IgnoredAny;
use sideroom_api::{Part, Thinking, Usage};

use super::calls::{Calls, Fragment};
use super::{CAME_AS_REASONING, Counts};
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
}

#[derive(Deserialize)]
struct Delta {
    content: Option<String>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning: Option<String>,
    tool_calls: Option<Vec<Fragment>>,
}

#[derive(Default)]
pub(super) struct ChunkDecoder {
    thinking: Thinking,
    text: String,
    calls: Calls,
    refused: bool,
    usage: Usage,
    finish: Option<Finish>,
}

impl Decoder for ChunkDecoder {
    fn read(&mut self, data: &str, on_progress: &mut OnProgress<'_>) -> Result<Flow, Fault> {
        if data.trim() == "[DONE]" {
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
                self.finish = Some(finish(&reason)?);
            }
        }
        Ok(Flow::More)
    }

    fn into_reply(self: Box<Self>) -> Option<Reply> {
        let finish =
            self.finish.map(|finish| if self.refused { Finish::Refused } else { finish })?;
        let thinking = (!self.thinking.text.is_empty()).then_some(Part::Thinking(self.thinking));
        let parts = thinking.into_iter().chain([Part::Text { text: self.text }]);
        Some(Reply::new(parts.chain(self.calls.into_parts()).collect(), self.usage, finish))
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
        if let Some(text) = thinking {
            on_progress(Progress::Thinking(&text));
            self.thinking.text += &text;
        }
        let refusal = non_empty(delta.refusal);
        self.refused |= refusal.is_some();
        for text in non_empty(delta.content).into_iter().chain(refusal) {
            on_progress(Progress::Text(&text));
            self.text += &text;
        }
        for fragment in delta.tool_calls.into_iter().flatten() {
            self.calls.add(fragment);
        }
    }
}

fn non_empty(text: Option<String>) -> Option<String> {
    text.filter(|text| !text.is_empty())
}

fn finish(reason: &str) -> Result<Finish, Fault> {
    match reason {
        "length" => Ok(Finish::OutputLimit),
        "model_length" | "model_context_window_exceeded" => Err(Fault::WindowFull),
        "content_filter" => Ok(Finish::Refused),
        "error" | "abort" | "insufficient_system_resource" => {
            Err(Fault::Broken(format!("its finish reason is {reason}")))
        }
        _ => Ok(Finish::Complete),
    }
}
