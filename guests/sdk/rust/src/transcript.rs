//! Reading a conversation.

use std::borrow::Cow;

use crate::Result;
use crate::sessions::{Message, Part, Role, Session};

const PAGE: u32 = 50;

/// An answer, and the user's message before it.
pub struct Exchange {
    pub question: String,
    pub answer: String,
}

impl Message {
    /// Its prose and tool results, without thinking or calls.
    pub fn text(&self) -> String {
        let texts = self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            Part::ToolResult(result) => Some(result.text.as_str()),
            _ => None,
        });
        texts.collect()
    }
}

impl Session {
    /// Goes through the messages from the newest back, until `look` finds something.
    pub fn search_back<T>(&self, mut look: impl FnMut(&Message) -> Option<T>) -> Result<Option<T>> {
        let mut before = None;
        loop {
            let page = self.messages(before.as_deref(), PAGE)?;
            let found = page.iter().rev().find_map(&mut look);
            match page.into_iter().next() {
                Some(oldest) if found.is_none() => before = Some(oldest.id),
                _ => return Ok(found),
            }
        }
    }

    /// The newest exchange that it did not inherit.
    pub fn last_exchange(&self) -> Result<Option<Exchange>> {
        let mut answer = String::new();
        let question = self.search_back(|message| match message.role {
            _ if message.inherited => Some(None),
            Role::User if !answer.trim().is_empty() => Some(Some(message.text())),
            Role::Assistant if answer.trim().is_empty() => {
                answer = message.text();
                None
            }
            _ => None,
        })?;
        Ok(question.flatten().map(|question| Exchange { question, answer }))
    }
}

/// At most `bytes` of the text, with an ellipsis where it was cut.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
}
