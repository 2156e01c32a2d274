//! The front ends for other programs. Each has stdin and stdout to itself.

pub mod acp;
mod blocks;
pub mod mcp;
mod stdio;
