//! What a front end asks about sessions and views.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use utoipa::ToSchema;

use crate::{Mode, SessionId};

/// A session to make. What is left out is the user's default.
#[derive(Debug, Clone, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSession {
    /// An absolute path, or one that starts with `~`.
    #[schema(value_type = String)]
    pub workspace: PathBuf,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
}

impl NewSession {
    pub fn in_workspace(workspace: PathBuf) -> Self {
        Self { workspace, model: None, effort: None, mode: None }
    }
}

/// A change to a session. What is left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsChange {
    pub title: Option<String>,
    pub model: Option<String>,
    /// An empty one leaves the effort to the provider.
    pub effort: Option<String>,
    /// The mode of a plugin's fork can only be narrowed.
    pub mode: Option<Mode>,
}

/// Which sessions to list or to search.
#[derive(Debug, Clone, Default)]
pub struct SessionFilter {
    /// An absolute path, or one that starts with `~`.
    pub workspace: Option<PathBuf>,
    /// Includes the plugins' durable forks.
    pub with_forks: bool,
}

/// How the images of stored messages are given.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ImageForm {
    #[default]
    Inline,
    /// Each has an `id` in place of its bytes.
    Link,
}

/// A session's screen or, with only a workspace, the new-session page.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Screen {
    pub session: Option<SessionId>,
    pub workspace: Option<String>,
    /// What each plugin, by its name, has asked this client to remember here.
    #[serde(default)]
    pub states: BTreeMap<String, String>,
    /// With an action, the text of the main composer. Only a plugin that may read it gets it.
    pub draft: Option<String>,
}
