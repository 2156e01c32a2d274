//! What daily work needs: compaction, the host's commands, attachments, and the guests for those.

mod attachments;
mod checkpoints;
mod commands;
mod compaction;
mod delegation;
mod fetch;
mod instructions;
mod library;
mod scenarios;

use std::path::{Path, PathBuf};

pub use self::attachments::GIF;

pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}
