//! What a script answers, in no provider's format.

use serde_json::Value;

use crate::Gate;

/// Start with a constructor, add chunks with `and_*`, then say how it ends or misbehaves.
#[derive(Clone, Default)]
#[must_use]
pub struct Reply {
    pub(crate) steps: Vec<Step>,
    pub(crate) ending: Ending,
    pub(crate) instead: Option<Instead>,
    pub(crate) headers: Vec<(String, String)>,
    pub(crate) held_by: Option<Gate>,
    pub(crate) usage: Option<Usage>,
    pub(crate) without_indexes: bool,
    pub(crate) byte_by_byte: bool,
}

#[derive(Clone)]
pub(crate) enum Step {
    Text(String),
    Thinking(String),
    HalfSignedThinking(String),
    RedactedThinking(String),
    Call(ScriptedCall),
    Gate(Gate),
}

#[derive(Clone)]
pub(crate) struct ScriptedCall {
    /// The server numbers a call that has none.
    pub id: Option<String>,
    pub name: String,
    pub arguments: String,
    pub halfway: Option<Gate>,
}

impl ScriptedCall {
    /// An empty id is left out of the stream.
    pub fn add_id_to(&self, object: &mut Value, member: &str) {
        if let Some(id) = self.id.as_deref().filter(|id| !id.is_empty()) {
            object[member] = id.into();
        }
    }
}

#[derive(Clone, Default)]
pub(crate) enum Ending {
    #[default]
    Complete,
    OutputLimit,
    Refused,
    Truncated,
    Disconnected,
    Error {
        code: String,
        message: String,
    },
}

/// A response that is not a scripted stream.
#[derive(Clone)]
pub(crate) enum Instead {
    Error { status: u16, code: String, message: String },
    ContextOverflow,
    Raw { status: u16, content_type: String, body: String },
}

#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub input: u64,
    pub cached_input: u64,
    pub cache_written: u64,
    pub output: u64,
}

impl Usage {
    pub fn estimate(request_bytes: usize) -> Self {
        Self { input: request_bytes as u64 / 4, cached_input: 0, cache_written: 0, output: 10 }
    }
}

impl Reply {
    /// A finished answer with nothing in it.
    pub fn empty() -> Self {
        Self::default()
    }

    pub fn text(text: impl Into<String>) -> Self {
        Self::empty().and_text(text)
    }

    pub fn thinking(text: impl Into<String>) -> Self {
        Self::empty().and_thinking(text)
    }

    /// `arguments` is a `json!` value, or a string that is sent as it is, valid or not.
    pub fn call(name: &str, arguments: impl ToString) -> Self {
        Self::empty().and_call(name, arguments)
    }

    /// An HTTP error with the format's own error body.
    pub fn error(status: u16, message: impl Into<String>) -> Self {
        Self::coded_error(status, "api_error", message)
    }

    /// An HTTP error with a code such as `insufficient_quota`.
    pub fn coded_error(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self::instead(Instead::Error { status, code: code.into(), message: message.into() })
    }

    /// The error that each API gives for a history that is too long.
    pub fn context_overflow() -> Self {
        Self::instead(Instead::ContextOverflow)
    }

    /// Exactly this response, whatever the format.
    pub fn raw(status: u16, content_type: &str, body: impl Into<String>) -> Self {
        Self::instead(Instead::Raw { status, content_type: content_type.into(), body: body.into() })
    }

    pub fn and_text(self, text: impl Into<String>) -> Self {
        self.and(Step::Text(text.into()))
    }

    /// Signed for Anthropic, encrypted for Responses, and `reasoning_content` in chat completions.
    pub fn and_thinking(self, text: impl Into<String>) -> Self {
        self.and(Step::Thinking(text.into()))
    }

    /// Thinking that breaks off in the middle of its signature or encrypted content.
    pub fn and_half_signed_thinking(self, text: impl Into<String>) -> Self {
        self.and(Step::HalfSignedThinking(text.into()))
    }

    /// Left out in chat completions.
    pub fn and_redacted_thinking(self, data: impl Into<String>) -> Self {
        self.and(Step::RedactedThinking(data.into()))
    }

    pub fn and_call(self, name: &str, arguments: impl ToString) -> Self {
        let arguments = arguments.to_string();
        self.and(Step::Call(ScriptedCall { id: None, name: name.into(), arguments, halfway: None }))
    }

    /// Holds the stream after the chunks so far.
    pub fn and_gate(self, gate: &Gate) -> Self {
        self.and(Step::Gate(gate.clone()))
    }

    /// Sets the id of the call just added. An empty one is left out of the stream.
    pub fn with_call_id(mut self, id: &str) -> Self {
        self.last_call().id = Some(id.into());
        self
    }

    /// Holds the stream halfway through the arguments of the call just added.
    pub fn with_arguments_held_by(mut self, gate: &Gate) -> Self {
        self.last_call().halfway = Some(gate.clone());
        self
    }

    /// Holds the whole response, its headers too.
    pub fn held_by(self, gate: &Gate) -> Self {
        Self { held_by: Some(gate.clone()), ..self }
    }

    pub fn with_header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }

    /// `input` includes `cached_input`. By default input is a quarter of the request's bytes, and
    /// the Anthropic format reports what its markers read from the cache and wrote to it.
    pub fn with_usage(self, input: u64, cached_input: u64, output: u64) -> Self {
        Self { usage: Some(Usage { input, cached_input, cache_written: 0, output }), ..self }
    }

    /// Streams OpenAI tool calls with no `index`.
    pub fn without_indexes(self) -> Self {
        Self { without_indexes: true, ..self }
    }

    /// Sends each byte as a chunk of its own, splitting characters.
    pub fn byte_by_byte(self) -> Self {
        Self { byte_by_byte: true, ..self }
    }

    pub fn at_output_limit(self) -> Self {
        Self { ending: Ending::OutputLimit, ..self }
    }

    pub fn refused(self) -> Self {
        Self { ending: Ending::Refused, ..self }
    }

    /// Ends the response cleanly, with no finish reason.
    pub fn truncated(self) -> Self {
        Self { ending: Ending::Truncated, ..self }
    }

    /// Drops the connection after the last chunk.
    pub fn disconnected(self) -> Self {
        Self { ending: Ending::Disconnected, ..self }
    }

    /// Ends with an error event, such as `overloaded_error`, inside the 200 stream.
    pub fn failing_with(self, code: &str, message: &str) -> Self {
        Self { ending: Ending::Error { code: code.into(), message: message.into() }, ..self }
    }

    pub(crate) fn calls(&self) -> impl Iterator<Item = &ScriptedCall> {
        self.steps.iter().filter_map(|step| match step {
            Step::Call(call) => Some(call),
            _ => None,
        })
    }

    /// Each step alone, but for a run of text with the gates in and after it.
    pub(crate) fn blocks(&self) -> impl Iterator<Item = &[Step]> {
        let mut is_in_text = false;
        self.steps.chunk_by(move |step, next| {
            is_in_text = matches!((step, is_in_text), (Step::Text(_), _) | (Step::Gate(_), true));
            is_in_text && matches!(next, Step::Text(_) | Step::Gate(_))
        })
    }

    fn instead(instead: Instead) -> Self {
        Self { instead: Some(instead), ..Self::default() }
    }

    fn and(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    fn last_call(&mut self) -> &mut ScriptedCall {
        match self.steps.last_mut() {
            Some(Step::Call(call)) => call,
            _ => panic!("add a call first"),
        }
    }
}
