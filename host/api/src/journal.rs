//! What turns have changed on disk, as plugins see it. wit/journal.wit documents each item.

use std::path::PathBuf;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Revert {
    Undo { turn: String, path: Option<PathBuf> },
    Redo,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RevertOptions {
    pub include_uncertain: bool,
    pub skip_obstacles: bool,
    pub overwrite_edits: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RevertPlan {
    pub steps: Vec<RevertStep>,
    pub obstacles: Vec<Remark>,
    pub left_alone: Vec<Remark>,
    pub is_unfinished: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RevertStep {
    pub path: PathBuf,
    pub action: RevertAction,
    pub is_folder: bool,
    pub is_uncertain: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum RevertAction {
    Create,
    Change,
    Remove,
    MoveFrom(PathBuf),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remark {
    pub path: Option<PathBuf>,
    pub text: String,
}

impl Remark {
    pub fn about(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: Some(path.into()), text: text.into() }
    }
}

impl std::fmt::Display for Remark {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.path.iter().try_for_each(|path| write!(out, "{} ", path.display()))?;
        out.write_str(&self.text)
    }
}
