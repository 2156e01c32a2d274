//! What plugins have changed about one session's tools and mode.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::{PluginId, ToolDefinition};

/// Each plugin's adjustment of a session. None of them is empty.
pub type Adjustments = BTreeMap<PluginId, Adjustment>;

/// See wit/controls.wit.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Adjustment {
    pub holds_read_only: bool,
    pub hidden_tools: Vec<String>,
    pub added_tools: Vec<Arc<ToolDefinition>>,
}

/// One change that a plugin makes to its [`Adjustment`].
#[derive(Debug, Clone)]
pub enum Adjust {
    HoldReadOnly(bool),
    HideTools(Vec<String>),
    AddTool(ToolDefinition),
    RemoveTool(String),
}

impl Adjustment {
    pub fn apply(&mut self, change: Adjust) {
        match change {
            Adjust::HoldReadOnly(is_held) => self.holds_read_only = is_held,
            Adjust::HideTools(names) => self.hidden_tools = names,
            Adjust::AddTool(tool) => {
                match self.added_tools.iter_mut().find(|it| it.name == tool.name) {
                    Some(earlier) => *earlier = tool.into(),
                    None => self.added_tools.push(tool.into()),
                }
            }
            Adjust::RemoveTool(name) => self.added_tools.retain(|it| it.name != name),
        }
    }
}
