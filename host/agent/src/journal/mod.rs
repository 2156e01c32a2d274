//! The journal, as an agent uses it: whose change is whose, and what a plugin may take back.

mod access;
mod git_trees;
mod snapshots;
mod turn_logs;

pub use turn_logs::{TurnLogs, in_model_call};
