//! The tools that work on one file: `read`, `write` and `edit`.

pub mod change;
pub mod handle;
mod image;
pub mod read;
mod replace;
pub mod save;

/// An edit, and a diff for approval, hold the whole file in memory.
const LARGEST_CHANGED_FILE: usize = 64 * 1024 * 1024;
