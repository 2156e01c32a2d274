//! The Anthropic messages format.

mod parse;
mod render;

use std::hash::{DefaultHasher, Hash, Hasher};

pub(crate) use parse::parse;
pub(crate) use render::{context_overflow, error, render};

/// Ties thinking to the model that wrote it.
fn signature(model: &str, thinking: &str) -> String {
    let mut hasher = DefaultHasher::new();
    (model, thinking).hash(&mut hasher);
    format!("signed-{:016x}", hasher.finish())
}
