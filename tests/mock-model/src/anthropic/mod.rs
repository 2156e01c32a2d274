//! The Anthropic messages format.

mod cache;
mod parse;
mod render;

pub(crate) use cache::{Cache, Prefix};
pub(crate) use parse::parse;
pub(crate) use render::{context_overflow, error, render};
