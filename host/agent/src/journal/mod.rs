//! The journal, as an agent uses it: whose change is whose, and the import of the format before it.

mod checkpoints;
mod git_trees;
mod turn_logs;

pub use checkpoints::CheckpointImport;
pub use turn_logs::{TurnLogs, in_model_call, is_in_model_call};
