//! A request as a context hook sees and edits it. See wit/context.wit.

use crate::{PluginId, Result};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Piece {
    pub id: String,
    pub kind: PieceKind,
    pub tool: Option<String>,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PieceKind {
    System,
    User,
    Assistant,
    Notice,
    Thinking,
    Image,
    ToolCall,
    ToolResult,
}

#[derive(Debug, Clone)]
pub enum PieceEdit {
    Rewrite(String),
    Remove,
    InsertAfter(String),
}

/// One plugin's view of a request, for the length of its hook.
pub trait ContextEditor: Send + Sync {
    /// The pieces that the plugin has not seen.
    fn fresh(&self) -> Vec<Piece>;
    fn pieces(&self, before: Option<&str>, limit: usize) -> Result<Vec<Piece>>;
    fn edit(&self, id: &str, edit: PieceEdit) -> Result<()>;
    fn restore(&self);
}

/// A plugin that has a context hook.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ContextHook {
    pub plugin: PluginId,
    /// It differs after a reload, when the plugin may want other edits.
    pub version: u64,
}
