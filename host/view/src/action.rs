//! What a user does in a view, and what comes of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Comes back to the plugin as it was rendered. A client can send any, so check it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Action {
    pub name: String,
    /// What it applies to.
    pub target: Option<String>,
}

impl Action {
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), target: None }
    }

    pub fn on(name: impl Into<String>, target: impl Into<String>) -> Self {
        Self { name: name.into(), target: Some(target.into()) }
    }
}

/// An action, with what the user gave it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Interaction {
    pub action: Action,
    /// From a form, by the names of its fields.
    #[serde(default)]
    pub values: BTreeMap<String, Value>,
    /// From a selection action.
    pub selection: Option<Anchor>,
    /// From a conversation's composer.
    pub message: Option<Composed>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Composed {
    pub text: String,
    /// During a turn: steer it in, rather than queue it.
    pub steer: bool,
}

/// Finds a passage again.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Anchor {
    // Plugins store its JSON as a key, so the fields must keep their order.
    pub message_id: Option<String>,
    /// The passage, as rendered.
    pub exact: String,
    /// Up to 60 characters before it. With `suffix`, it outranks `occurrence`.
    pub prefix: Option<String>,
    pub suffix: Option<String>,
    /// Which of the equal passages in the message, counted from 1.
    pub occurrence: Option<u32>,
    /// In UTF-16 units of the rendered message.
    pub start_offset: Option<u32>,
}

/// What the client should do after an action. It renders the place again in any case.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, rename_all = "camelCase")]
pub struct Reaction {
    /// Replaces the state that this client keeps for the plugin in this place.
    pub state: Option<String>,
    /// The id of a panel to bring forward.
    pub show_panel: Option<String>,
    /// A session to go to.
    pub open_session: Option<String>,
    /// Shown for a moment.
    pub toast: Option<String>,
}
