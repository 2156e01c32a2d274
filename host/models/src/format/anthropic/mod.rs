//! Anthropic's messages API.

mod cache;
mod decode;
mod encode;

pub(super) struct Messages;
