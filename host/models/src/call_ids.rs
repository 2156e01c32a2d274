//! Some servers send no tool-call ids, or count from zero in every reply.

use std::collections::HashSet;
use std::sync::Arc;

use sideroom_api::{Message, Part};

use crate::Cached;

/// Mistral's models take only ids of this many letters and digits, which suit all others too.
const SHORT: u32 = 9;

pub(crate) fn short(number: u64) -> String {
    let digit = |place| char::from_digit((number / 36u64.pow(place) % 36) as u32, 36);
    (0..SHORT).filter_map(digit).collect()
}

pub(crate) fn is_short(id: &str) -> bool {
    id.len() == SHORT as usize && id.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// Gives a new id to each call whose own is empty, or taken in `history` or in this reply.
pub(crate) fn make_unique(parts: &mut [Part], history: &[Arc<Cached<Message>>]) {
    let mut given = HashSet::new();
    for part in parts {
        let Part::ToolCall(call) = part else { continue };
        let mut earlier = history.iter().flat_map(|message| message.tool_calls());
        if call.id.is_empty()
            || !given.insert(call.id.clone())
            || earlier.any(|earlier| earlier.id == call.id)
        {
            call.id = short(fastrand::u64(..));
        }
    }
}
