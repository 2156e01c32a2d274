//! What a running turn has shown to the user and not yet logged, and how much of it is saved. Pure.

use std::mem::take;

use sideroom_protocol::Partial;
use sideroom_store::{StreamedPiece, StreamedText};

/// How much of a running command's output is kept, for a client that joins late and for a crash.
const OUTPUT_TAIL_BYTES: usize = 16 * 1024;

#[derive(Default)]
pub struct Streaming {
    partial: Partial,
    /// The text of a request that is being tried again. It stands until the next try has some.
    abandoned_text: String,
    saved_text_bytes: usize,
    may_save_output: bool,
    has_unsaved_output: bool,
}

impl Streaming {
    pub fn partial(&self) -> &Partial {
        &self.partial
    }

    pub fn add_text(&mut self, text: &str) {
        if self.partial.text.is_empty() && !text.is_empty() {
            self.saved_text_bytes = 0;
        }
        self.partial.text.push_str(text);
    }

    pub fn add_thinking(&mut self, text: &str) {
        self.partial.thinking.push_str(text);
    }

    pub fn restart_request(&mut self) {
        let Partial { text, .. } = take(&mut self.partial);
        if !text.is_empty() {
            self.abandoned_text = text;
        }
    }

    pub fn start_call(&mut self, call_id: &str, may_save_output: bool) {
        self.partial.running.push(call_id.into());
        self.partial.call_id = self.partial.running.first().cloned();
        self.may_save_output = may_save_output;
    }

    /// Forgets all that was streamed, as the message takes its place. If it is a call's result, the
    /// other calls run on.
    pub fn message_logged(&mut self, result_of: Option<&str>) {
        let mut running = take(self).partial.running;
        running.retain(|call_id| Some(call_id.as_str()) != result_of);
        self.partial = Partial { call_id: running.first().cloned(), running, ..Partial::default() };
    }

    pub fn add_output(&mut self, text: &str) {
        let tail = &mut self.partial.output;
        tail.push_str(text);
        tail.drain(..tail.floor_char_boundary(tail.len().saturating_sub(OUTPUT_TAIL_BYTES)));
        self.has_unsaved_output = self.may_save_output;
    }

    /// What the log is to keep if the turn ends now.
    pub fn unlogged(&self) -> StreamedText {
        match &self.partial.call_id {
            None => StreamedText { call_id: None, text: self.text().into() },
            Some(_) if !self.may_save_output => StreamedText::default(),
            call_id => StreamedText { call_id: call_id.clone(), text: self.partial.output.clone() },
        }
    }

    /// What is yet to be saved, which then counts as saved. An answer comes in pieces, so that a long
    /// one is written only once.
    pub fn take_unsaved(&mut self) -> Option<StreamedPiece> {
        if take(&mut self.has_unsaved_output) {
            return Some(StreamedPiece { streamed: self.unlogged(), replaces: true });
        }
        let (text, replaces) =
            (self.text()[self.saved_text_bytes..].to_owned(), self.saved_text_bytes == 0);
        self.saved_text_bytes = self.text().len();
        (!text.is_empty())
            .then_some(StreamedPiece { streamed: StreamedText { call_id: None, text }, replaces })
    }

    /// Makes the next save a whole one, after one that failed.
    pub fn save_anew(&mut self) {
        self.saved_text_bytes = 0;
        self.has_unsaved_output = self.may_save_output;
    }

    fn text(&self) -> &str {
        if self.partial.text.is_empty() { &self.abandoned_text } else { &self.partial.text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn save(streaming: &mut Streaming) -> Option<(String, bool)> {
        streaming.take_unsaved().map(|it| (it.streamed.text, it.replaces))
    }

    #[test]
    fn each_piece_of_an_answer_is_saved_once_and_a_new_try_replaces_the_old() {
        let mut streaming = Streaming::default();
        assert_eq!(save(&mut streaming), None);
        streaming.add_text("One ");
        assert_eq!(save(&mut streaming), Some(("One ".into(), true)));
        assert_eq!(save(&mut streaming), None);
        streaming.add_text("two");
        streaming.restart_request();
        streaming.restart_request();
        assert_eq!(save(&mut streaming), Some(("two".into(), false)));
        assert_eq!(streaming.unlogged().text, "One two");
        streaming.add_text("一");
        assert_eq!(save(&mut streaming), Some(("一".into(), true)));
    }
}
