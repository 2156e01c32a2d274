//! What daily work needs: compaction, the host's commands, attachments, and the guests for those.

mod attachments;
mod commands;
mod compaction;
mod delegation;
mod deny_rules;
mod fetch;
mod instructions;
mod library;
mod spending;

pub use self::attachments::GIF;
