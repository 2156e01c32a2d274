//! The tools that work on one file: `read`, `write` and `edit`.

pub mod change;
pub mod handle;
pub mod image;
mod lookalike;
mod overwrite;
pub mod read;
pub mod recording;
pub mod replace;
pub mod save;
pub mod seen;
