//! OpenAI's Responses API, used without any state on the server.
//!
//! A reasoning item is a `Thinking` part: its summary is the text, its id the signature, and its
//! encrypted content the redacted data.

mod decode;
mod encode;

pub(super) struct Responses;

/// A model may label its text with one of these, and does worse if the label is not sent back. It is
/// kept as the signature of an empty `Thinking` part before the text.
const PHASES: [&str; 2] = ["commentary", "final_answer"];
