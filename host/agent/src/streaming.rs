//! What a running turn has shown to the user and not yet logged, and how much of it is saved. Pure.

use std::mem::take;

use crate::Partial;
use crate::log::{Increment, Unfinished};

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
        self.partial.call_id = Some(call_id.into());
        self.may_save_output = may_save_output;
    }

    pub fn add_output(&mut self, text: &str) {
        let tail = &mut self.partial.output;
        tail.push_str(text);
        tail.drain(..tail.floor_char_boundary(tail.len().saturating_sub(OUTPUT_TAIL_BYTES)));
        self.has_unsaved_output = self.may_save_output;
    }

    /// What the log is to keep if the turn ends now.
    pub fn unfinished(&self) -> Unfinished {
        match &self.partial.call_id {
            None => Unfinished { call_id: None, text: self.text().into() },
            Some(_) if !self.may_save_output => Unfinished::default(),
            call_id => Unfinished { call_id: call_id.clone(), text: self.partial.output.clone() },
        }
    }

    /// None if all is saved. An answer is saved in pieces, so that a long one is written only once.
    pub fn unsaved(&self) -> Option<Increment<'_>> {
        if self.has_unsaved_output {
            let Partial { call_id, output, .. } = &self.partial;
            return Some(Increment { call_id: call_id.as_deref(), text: output, replaces: true });
        }
        let (text, replaces) = (&self.text()[self.saved_text_bytes..], self.saved_text_bytes == 0);
        (!text.is_empty()).then_some(Increment { call_id: None, text, replaces })
    }

    pub fn mark_saved(&mut self) {
        self.saved_text_bytes = self.text().len();
        self.has_unsaved_output = false;
    }

    fn text(&self) -> &str {
        if self.partial.text.is_empty() { &self.abandoned_text } else { &self.partial.text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn save(streaming: &mut Streaming) -> Option<(String, bool)> {
        let saved = streaming.unsaved().map(|it| (it.text.into(), it.replaces));
        streaming.mark_saved();
        saved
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
        assert_eq!(streaming.unfinished().text, "One two");
        streaming.add_text("一");
        assert_eq!(save(&mut streaming), Some(("一".into(), true)));
    }
}
