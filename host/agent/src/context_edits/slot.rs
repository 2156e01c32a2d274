//! One message of a request, with one plugin's edits to it. Pure.

use std::sync::Arc;

use sideroom_api::{Message, Part, PieceKind, Role, Thinking};
use sideroom_models::Cached;

use super::SharedMessage;

#[derive(Clone)]
pub struct Slot {
    pub number: u64,
    pub input: SharedMessage,
    /// The plugin has not seen it yet.
    pub is_fresh: bool,
    /// Each of the input's parts as it is now, or none where it is removed. Absent before an edit.
    edited: Option<Vec<Option<Part>>>,
    inserted: Vec<Message>,
    /// What stands in the input's place, as of the last [`Slot::settle`].
    output: Vec<SharedMessage>,
    is_settled: bool,
}

impl Slot {
    pub fn new(number: u64, input: SharedMessage) -> Self {
        let (output, inserted) = (vec![input.clone()], Vec::new());
        Self { number, input, is_fresh: true, edited: None, inserted, output, is_settled: true }
    }

    pub fn part(&self, at: usize) -> Option<&Part> {
        match &self.edited {
            Some(parts) => parts.get(at)?.as_ref(),
            None => self.input.parts.get(at),
        }
    }

    /// The parts that are left, each with its place in the input.
    pub fn parts(&self) -> impl DoubleEndedIterator<Item = (usize, &Part)> {
        (0..self.input.parts.len()).filter_map(|at| Some((at, self.part(at)?)))
    }

    pub fn rewrite(&mut self, at: usize, text: String) {
        match self.part_mut(at) {
            Some(Part::ToolCall(call)) => call.arguments = text,
            Some(Part::ToolResult(result)) => result.text = text,
            Some(Part::Thinking(thinking)) if thinking.text == text => {}
            // A signature holds only for the text that it was made for.
            Some(Part::Thinking(thinking)) => *thinking = Thinking { text, ..Thinking::default() },
            Some(other) => *other = Part::Text { text },
            None => {}
        }
    }

    pub fn remove(&mut self, at: usize) {
        *self.part_mut(at) = None;
    }

    pub fn insert_after(&mut self, message: Message) {
        self.is_settled = false;
        self.inserted.push(message);
    }

    pub fn restore(&mut self) {
        self.is_settled &= self.edited.take().is_none() && self.inserted.is_empty();
        self.inserted.clear();
    }

    /// Brings the output up to the edits. Returns whether that has changed what had been sent.
    pub fn settle(&mut self) -> bool {
        let was_sent = !std::mem::take(&mut self.is_fresh);
        if std::mem::replace(&mut self.is_settled, true) {
            return false;
        }
        let parts: Vec<_> = self.parts().map(|(_, part)| part.clone()).collect();
        let says_something = parts.iter().any(|part| !matches!(part, Part::Thinking(_)));
        let own = Message { role: self.input.role, parts, model: self.input.model.clone() };
        let messages = says_something.then_some(own).into_iter().chain(self.inserted.clone());
        // An equal message keeps its allocation, and so its encoding and its place in later layers.
        let share = |(at, message): (usize, Message)| {
            let mut known = self.output.get(at).into_iter().chain([&self.input]);
            let same = known.find(|it| ****it == message).cloned();
            same.unwrap_or_else(|| Arc::new(Cached::new(message)))
        };
        let output: Vec<_> = messages.enumerate().map(share).collect();
        let earlier = std::mem::replace(&mut self.output, output);
        was_sent && !earlier.iter().map(Arc::as_ptr).eq(self.output.iter().map(Arc::as_ptr))
    }

    pub fn output(&self) -> &[SharedMessage] {
        &self.output
    }

    /// The kind and the text of one of its parts.
    pub fn describe<'a>(&self, part: &'a Part) -> (PieceKind, &'a str) {
        let prose = match self.input.role {
            Role::User => PieceKind::User,
            Role::Assistant => PieceKind::Assistant,
            Role::Notice | Role::Tool => PieceKind::Notice,
        };
        match part {
            Part::Text { text } => (prose, text),
            Part::File(file) => (prose, &file.text),
            Part::Image(_) => (PieceKind::Image, ""),
            Part::Thinking(thinking) => (PieceKind::Thinking, &thinking.text),
            Part::ToolCall(call) => (PieceKind::ToolCall, &call.arguments),
            Part::ToolResult(result) => (PieceKind::ToolResult, &result.text),
        }
    }

    fn part_mut(&mut self, at: usize) -> &mut Option<Part> {
        self.is_settled = false;
        let as_given = || self.input.parts.iter().cloned().map(Some).collect();
        &mut self.edited.get_or_insert_with(as_given)[at]
    }
}
