//! The Responses format, as it is when nothing is stored.

mod parse;
mod render;

pub(crate) use parse::parse;
pub(crate) use render::{context_overflow, render};

use crate::rules::signature;

/// Stands for encryption: only the model that wrote it can read it.
fn seal(model: &str, id: &str, thinking: &str) -> String {
    format!("{}:{thinking}", signature(model, &format!("{id}{thinking}")))
}
