//! What came of a tool call, and what the log keeps of that.

use sideroom_api::{
    Attributed, Author, FileDiff, Message, Part, Role, ToolCall, ToolOutput, ToolResult,
};
use sideroom_store::{Batch, Entry, MessageEntry, SeenFile};
use sideroom_tools::Seen;

use crate::notices;

pub struct FinishedCall {
    pub output: ToolOutput,
    /// What the after-tool hooks have added for the model to read.
    pub contexts: Vec<Attributed>,
    /// Whether the posture, a guard or the user refused it.
    pub was_refused: bool,
    /// Whether the tool has asked that the model not be asked again.
    pub ends_turn: bool,
    pub diffs: Vec<FileDiff>,
    pub seen: Option<Seen>,
}

impl FinishedCall {
    pub fn failed(text: String, was_refused: bool) -> Self {
        let (contexts, diffs, seen) = Default::default();
        Self {
            output: ToolOutput::error(text),
            contexts,
            was_refused,
            ends_turn: false,
            diffs,
            seen,
        }
    }

    /// The entries of its result, and the messages that are to follow the step's results.
    pub fn into_entries(self, call: &ToolCall) -> (Batch, Vec<(Author, MessageEntry)>) {
        let (ToolOutput { text, is_error, images }, ToolCall { id, name, .. }) =
            (self.output, call);
        let result = Message::from_result(ToolResult { call_id: id.clone(), text, is_error });
        let result = MessageEntry { diffs: self.diffs, ..result.into() };
        let mut batch = Batch::of(Author::Host, Entry::Message(result));
        if let Some(Seen { path, version }) = self.seen {
            batch.push(Author::Host, Entry::Seen(SeenFile { path, version }));
        }
        let mut follow_ups = Vec::new();
        if !images.is_empty() {
            let mut shown =
                Message::from_text(Role::Notice, format!("[From the call {id} of `{name}`]"));
            shown.parts.extend(images.into_iter().map(Part::Image));
            follow_ups.push((Author::Host, shown.into()));
        }
        for Attributed { plugin, text } in self.contexts {
            let context = notices::from_plugin(&plugin, None, &text);
            follow_ups.push((Author::Plugin(plugin), context));
        }
        (batch, follow_ups)
    }
}
