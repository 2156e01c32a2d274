//! What a plugin's model is asked, and what it answers.

use std::sync::Arc;

use crate::{Message, Part, ToolDefinition, Usage};

pub struct ModelRequest<'a> {
    /// `provider/name`.
    pub model: &'a str,
    pub system: &'a str,
    pub tools: &'a [Arc<ToolDefinition>],
    pub messages: Vec<Message>,
    pub effort: Option<&'a str>,
}

pub struct ModelReply {
    /// Text, thinking and tool calls.
    pub parts: Vec<Part>,
    pub usage: Usage,
    pub is_cut_off: bool,
}

pub type OnText = Arc<dyn Fn(&str) + Send + Sync>;
