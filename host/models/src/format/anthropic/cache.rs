//! Cache markers. The API stores a request's prefix only at a marker, and looks for a stored one only
//! in the 20 blocks that end at a marker. Of the four that it allows, a request has:
//!
//! 1. One on the system text, which serves a new session and a compacted one.
//! 2. One at the top level, which stands for the last block, so that no message's bytes change.
//! 3. One where the request before ended, only if the second cannot look back that far.

use std::sync::Arc;

use bytes::Bytes;
use serde_json::{Value, json};
use sideroom_api::{Message, Role};

use crate::Cached;
use crate::format::add_member;

const LOOK_BACK: usize = 20;

pub(super) fn marker() -> Value {
    json!({"type": "ephemeral"})
}

/// Adds the third marker to a copy of that message's bytes.
pub(super) fn mark_request_before(messages: &[Arc<Cached<Message>>], encoded: &mut [Bytes]) {
    let is_reply = |message: &Arc<Cached<Message>>| message.role == Role::Assistant;
    let Some(reply) = messages.iter().rposition(is_reply) else { return };
    let Some(end) = messages[..reply].iter().rposition(|it| !is_reply(it)) else { return };
    // Anthropic's own host counts a run of calls or results as one block. Other hosts need not.
    let blocks: usize = messages[end + 1..].iter().map(|it| it.parts.len().max(1)).sum();
    let closing: &[u8] = if messages[end].role == Role::Tool { b"}" } else { b"}]}" };
    if blocks >= LOOK_BACK
        && let Some(open) = encoded[end].strip_suffix(closing)
    {
        let mut marked = open.to_vec();
        add_member(&mut marked, "cache_control", &marker());
        marked.extend(closing);
        encoded[end] = marked.into();
    }
}
