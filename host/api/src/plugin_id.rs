use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// A plugin's name and origin. Storage, forks and grants belong to the pair, so a plugin that
/// borrows another's name gets nothing of the other's.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct PluginId(Arc<str>);

impl PluginId {
    /// `name` must not hold an `@`.
    pub fn new(name: &str, origin: &str) -> Self {
        Self(format!("{name}@{origin}").into())
    }

    pub fn name(&self) -> &str {
        self.0.split_once('@').map_or(&self.0, |(name, _)| name)
    }

    pub fn origin(&self) -> &str {
        self.0.split_once('@').map_or("", |(_, origin)| origin)
    }

    /// Whether a user means this plugin by `text`, which is its name or `NAME@ORIGIN`.
    pub fn is_meant_by(&self, text: &str) -> bool {
        text == self.name() || text == self.as_str()
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for PluginId {
    fn from(stored: String) -> Self {
        Self(stored.into())
    }
}
