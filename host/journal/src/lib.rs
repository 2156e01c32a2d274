//! Records what each turn changes on disk, with what was there before, and takes that back.

mod diff;

pub use diff::file_diff;
