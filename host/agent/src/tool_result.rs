//! What came of a tool call, and what the log keeps of that.

use std::mem::take;

use sideroom_api::{Attributed, FileDiff, Message, ToolOutput, ToolResult};
use sideroom_tools::Seen;

use crate::log::{Entry, MessageEntry};

pub struct Done {
    pub output: ToolOutput,
    /// From the after-tool hooks, for the model to read.
    pub contexts: Vec<Attributed>,
    /// By the posture, a guard or the user.
    pub was_refused: bool,
    pub diffs: Vec<FileDiff>,
    pub seen: Option<Seen>,
}

impl Done {
    pub fn failed(text: String, was_refused: bool) -> Self {
        Self {
            output: ToolOutput::error(text),
            contexts: Vec::new(),
            was_refused,
            diffs: Vec::new(),
            seen: None,
        }
    }

    /// Moves the result out, as the entries that the log keeps of it.
    pub fn take_entries(&mut self, call_id: String) -> Vec<Entry> {
        let (text, is_error) = (take(&mut self.output.text), self.output.is_error);
        let message = Message::from_result(ToolResult { call_id, text, is_error });
        let result =
            Entry::Message(MessageEntry { diffs: take(&mut self.diffs), ..message.into() });
        [result].into_iter().chain(self.seen.take().map(Entry::Seen)).collect()
    }
}
