//! Turns stored messages into items.

use std::mem::take;

use sideroom_protocol::{
    CutShort, FileDiff, Level, MessageView, Outcome, Part, Role, ToolCall, ToolResult, TurnSummary,
};

use super::{Body, Card, Item, Transcript};

impl Transcript {
    /// A message's prose is one item, as it is one text to an anchor.
    pub fn add_message(&mut self, message: MessageView) {
        let words = self.words;
        let MessageView { id, role, text, parts, mut diffs, plugin, turn, steer, summary, .. } =
            message;
        let mut footnotes = Vec::from_iter(steer.then(|| words.steered.to_owned()));
        let mut prose = match role {
            _ if summary => Some(Body::Context { title: words.compacted.into(), text }),
            Role::User => {
                footnotes.extend(plugin.map(|name| format!("[{name}]")));
                Some(Body::User(text))
            }
            Role::Assistant => (!text.trim().is_empty()).then_some(Body::Answer(text)),
            Role::Notice => {
                let from = plugin.map(|name| format!("[{name}] ")).unwrap_or_default();
                Some(Body::Context { title: from + words.for_the_model, text })
            }
            Role::Tool => None,
        };
        let mut bodies = Vec::new();
        for part in parts {
            match part {
                Part::Text { .. } => bodies.extend(prose.take()),
                Part::Thinking(thinking) if thinking.text.trim().is_empty() => {}
                Part::Thinking(thinking) => bodies.push(Body::Thinking(thinking.text)),
                Part::ToolCall(call) => bodies.push(Body::Tool(Card::new(call))),
                Part::ToolResult(result) => {
                    bodies.extend(self.finish_call(&id, result, take(&mut diffs)))
                }
                Part::File(file) => footnotes.push(format!("[{}]", file.path)),
                Part::Image(image) => footnotes.push(format!("[{}]", image.media_type)),
            }
        }
        // A message may be all attachments.
        bodies.extend(prose);
        for body in bodies {
            let mut item = Item::new(body, Some(id.clone()));
            item.footnotes = take(&mut footnotes);
            self.push(item);
        }
        turn.inspect(|turn| self.mark_end(turn));
    }

    /// Says how a turn ended, unless it is whole.
    pub fn mark_end(&mut self, turn: &TurnSummary) {
        let words = self.words;
        let (level, text) = match (&turn.outcome, turn.cut_short) {
            (Outcome::Completed, None) => return,
            (Outcome::Completed, Some(CutShort::OutputLimit)) => (Level::Warning, words.cut_off),
            (Outcome::Completed, Some(CutShort::Refused)) => (Level::Warning, words.refused),
            (Outcome::Stopped, _) => (Level::Info, words.stopped),
            (Outcome::Failed { .. }, _) if turn.interrupted => (Level::Error, words.interrupted),
            (Outcome::Failed { error }, _) => (Level::Error, error.as_str()),
        };
        self.notify(None, level, text.into());
    }

    /// Returns a card for a result whose call is not loaded.
    fn finish_call(
        &mut self,
        message: &str,
        result: ToolResult,
        diffs: Vec<FileDiff>,
    ) -> Option<Body> {
        if let Some(card) = self.card(&result.call_id) {
            card.finish(result, diffs);
            card.result = message.parse().ok();
            return None;
        }
        let id = result.call_id.clone();
        let mut card = Card::new(ToolCall { id, name: "…".into(), arguments: String::new() });
        card.finish(result, diffs);
        Some(Body::Tool(card))
    }
}
