//! Frames by which a plugin reaches the clients that draw its views.

use serde::{Deserialize, Serialize};

/// Render this plugin's views again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Stale {
    pub plugin: String,
}

/// For those who look at `session`: bring a panel forward.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Show {
    pub plugin: String,
    pub session: String,
    pub panel: String,
    /// Replaces the state that the client keeps for the plugin in that session.
    pub state: Option<String>,
}

/// For those who look at the session `from`: go to `session`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Open {
    pub from: String,
    pub session: String,
}
