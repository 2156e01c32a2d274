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

/// For those who look at `session`: put `text` into its composer.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Compose {
    pub plugin: String,
    pub session: String,
    pub text: String,
    /// The draft that the plugin has read. Any other draft stays, and `text` goes after it.
    pub replaces: Option<String>,
}

/// Show a notification on the user's desktop.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Notify {
    pub plugin: String,
    /// The session that it is about.
    pub session: Option<String>,
    pub text: String,
}
