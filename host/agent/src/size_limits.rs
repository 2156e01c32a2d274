//! The limits on the size of what goes into a conversation.

use sideroom_api::{Error, Header, Limits, Result, limit_advice};

/// Refuses a message that is empty, or too long for the session.
pub fn check_text(session: &Header, text: &str, limits: &Limits) -> Result<()> {
    match session.settings.message_bytes {
        _ if text.trim().is_empty() => Err(Error::Invalid("the message is empty".into())),
        Some(own) if text.len() > own => {
            Err(too_long(text, &format!("the limit in this conversation is {own}")))
        }
        _ => check_size(text, limits),
    }
}

pub fn check_size(text: &str, limits: &Limits) -> Result<()> {
    match text.len() > limits.message_bytes {
        true => Err(too_long(text, &limit_advice("message_bytes", limits.message_bytes))),
        false => Ok(()),
    }
}

fn too_long(text: &str, advice: &str) -> Error {
    Error::TooLarge(format!("the message has {} bytes, and {advice}", text.len()))
}
