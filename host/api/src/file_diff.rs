//! What a tool call did to one file, for the user to see.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct FileDiff {
    /// Absolute.
    pub path: String,
    pub kind: FileDiffKind,
    /// How many lines were added, also where `hunks` is cut.
    pub added: usize,
    pub removed: usize,
    /// A unified diff from its first `@@` line on. Empty for a file that is not text.
    pub hunks: String,
    /// Whether `hunks` leaves out some of the change, which is too long to show or is not text.
    pub is_cut: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FileDiffKind {
    Created,
    Modified,
    Deleted,
}
