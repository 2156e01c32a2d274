//! Some servers send no tool-call ids, or count from zero in every reply.

use std::collections::HashSet;
use std::sync::Arc;

use sideroom_api::{Message, Part};

use crate::Cached;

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
            call.id = format!("call_{:016x}", fastrand::u64(..));
        }
    }
}
