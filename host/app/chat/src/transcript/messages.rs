//! Turns stored messages into items.

use sideroom_agent::MessageView;
use sideroom_api::{Part, Role, ToolCall, ToolResult};

use super::{Body, Card, Item, Transcript};

impl Transcript {
    /// A message's prose is one item, as it is one text to an anchor.
    pub fn add_message(&mut self, message: MessageView) {
        let words = self.words;
        let MessageView { id, role, text, parts, plugin, steer, summary, .. } = message;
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
                Part::ToolResult(result) => bodies.extend(self.finish_call(result)),
                Part::File(file) => footnotes.push(format!("[{}]", file.path)),
                Part::Image(image) => footnotes.push(format!("[{}]", image.media_type)),
            }
        }
        // A message may be all attachments.
        bodies.extend(prose);
        for body in bodies {
            let mut item = Item::new(body, Some(id.clone()));
            item.footnotes = std::mem::take(&mut footnotes);
            self.push(item);
        }
    }

    /// Returns a card for a result whose call is not loaded.
    fn finish_call(&mut self, result: ToolResult) -> Option<Body> {
        if let Some(card) = self.card(&result.call_id) {
            card.finish(result);
            return None;
        }
        let id = result.call_id.clone();
        let mut card = Card::new(ToolCall { id, name: "…".into(), arguments: String::new() });
        card.finish(result);
        Some(Body::Tool(card))
    }
}
