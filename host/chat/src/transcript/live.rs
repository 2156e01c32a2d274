//! What a transcript shows besides stored messages: streamed text, a call's output, and notices.

use std::mem::discriminant;

use sideroom_protocol::{Level, ToolCall, ToolResult};

use super::{Body, Card, Item, Transcript};

impl Transcript {
    pub fn notify(&mut self, from: Option<String>, level: Level, text: String) {
        self.push(Item::new(Body::Notice { from, level, text }, None));
    }

    /// For a call that is no part of a turn.
    pub fn start_call(&mut self, call: ToolCall) {
        let mut card = Card::new(call);
        card.add_output("");
        let mut item = Item::new(Body::Tool(card), None);
        // The user has asked for this output.
        item.is_toggled = !self.is_unfolded;
        self.push(item);
    }

    pub fn end_call(&mut self, result: ToolResult) {
        if let Some(card) = self.card(&result.call_id) {
            card.finish(result, Vec::new());
        }
    }

    pub fn add_output(&mut self, call: &str, text: &str) {
        if let Some(card) = self.card(call) {
            card.add_output(text);
        }
    }

    pub fn stream(&mut self, kind: fn(String) -> Body, text: &str) {
        if text.is_empty() {
            return;
        }
        let body = kind(text.into());
        let is_same =
            |item: &Item| item.is_streamed && discriminant(&item.body) == discriminant(&body);
        if let Some(Body::Answer(so_far) | Body::Thinking(so_far)) =
            self.edit(is_same).map(|item| &mut item.body)
        {
            return so_far.push_str(text);
        }
        let mut item = Item::new(body, None);
        item.is_streamed = true;
        self.push(item);
    }

    pub fn remove_streamed(&mut self) {
        while self.items.pop_if(|item| item.is_streamed).is_some() {}
        // The stored message may take the place of what was picked, with another text.
        if let Some(picked) = self.picked.as_mut().filter(|it| it.item >= self.items.len()) {
            picked.passage = None;
        }
    }

    /// To the newest stored message.
    pub fn add_footnote(&mut self, text: String) {
        if let Some(last) = self.edit(|item| item.message.is_some()) {
            last.footnotes.push(text);
        }
    }

    pub(super) fn card(&mut self, call: &str) -> Option<&mut Card> {
        let item =
            self.edit(|item| matches!(&item.body, Body::Tool(card) if card.call.id == call))?;
        let Body::Tool(card) = &mut item.body else { return None };
        Some(card)
    }
}
