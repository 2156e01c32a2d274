//! Anthropic's messages API.

mod decode;
mod encode;

pub(super) struct Messages;
