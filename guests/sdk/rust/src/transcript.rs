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
    /// All of its messages, loaded as they are needed.
    pub fn newest_first(&self) -> impl Iterator<Item = Result<Message>> {
        let (mut page, mut before) = (Vec::new(), None::<String>);
        std::iter::from_fn(move || {
            if page.is_empty() {
                page = match self.messages(before.as_deref(), PAGE) {
                    Ok(older) => older,
                    Err(error) => return Some(Err(error.into())),
                };
                before = Some(page.first()?.id.clone());
            }
            page.pop().map(Ok)
        })
    }

    /// The newest exchange that it did not inherit.
    pub fn last_exchange(&self) -> Result<Option<Exchange>> {
        let mut answer = String::new();
        for message in self.newest_first() {
            let (message, has_answer) = (message?, !answer.trim().is_empty());
            match message.role {
                _ if message.inherited => break,
                Role::Assistant if !has_answer => answer = message.text(),
                Role::User if has_answer => {
                    return Ok(Some(Exchange { question: message.text(), answer }));
                }
                _ => {}
            }
        }
        Ok(None)
    }
}

/// At most `bytes` of the text, with an ellipsis where it was cut.
pub fn clip(text: &str, bytes: usize) -> Cow<'_, str> {
    if text.len() <= bytes {
        return text.into();
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)]).into()
}
