//! The top of a view: where on the screen a plugin appears.

use serde::{Deserialize, Serialize};

use crate::{Action, Anchor, Node, Tone};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Slot {
    Panel(Panel),
    /// A button in a session's header, or a chip on the new-session page, that shows a panel.
    HeaderAction {
        label: String,
        /// The id of one of the plugin's panels.
        panel: String,
        badge: Option<String>,
    },
    /// Offered for selected text and for a whole message. The action gets the `selection`.
    SelectionAction {
        label: String,
        action: Action,
    },
    /// Highlights a passage.
    TextMark {
        anchor: Anchor,
        label: String,
        action: Action,
    },
    /// A few words beneath the composer.
    Status {
        text: String,
        #[serde(default)]
        tone: Tone,
    },
    Widget(Widget),
    /// A key that runs an action.
    Shortcut {
        /// `alt+` and a small letter that the composer does not use, such as `alt+t`.
        key: String,
        label: String,
        action: Action,
    },
    /// Newer than this reader, which skips it.
    #[serde(other)]
    Unknown,
}

/// A tab beside the conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Panel {
    pub id: String,
    pub title: String,
    pub children: Vec<Node>,
}

/// A small box beside the composer, which stays in view.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Widget {
    /// Tells it from the plugin's other widgets and panels.
    pub id: String,
    pub title: String,
    pub children: Vec<Node>,
    #[serde(default)]
    pub position: WidgetPosition,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum WidgetPosition {
    Below,
    #[default]
    #[serde(other)]
    Above,
}

impl Slot {
    pub fn status(text: impl Into<String>, tone: Tone) -> Self {
        Self::Status { text: text.into(), tone }
    }

    /// A widget above the composer.
    pub fn widget(id: impl Into<String>, title: impl Into<String>, children: Vec<Node>) -> Self {
        let position = WidgetPosition::Above;
        Self::Widget(Widget { id: id.into(), title: title.into(), children, position })
    }

    pub fn shortcut(key: impl Into<String>, label: impl Into<String>, action: Action) -> Self {
        Self::Shortcut { key: key.into(), label: label.into(), action }
    }

    pub fn panel(id: impl Into<String>, title: impl Into<String>, children: Vec<Node>) -> Self {
        Self::Panel(Panel { id: id.into(), title: title.into(), children })
    }

    /// Shows `count` as a badge unless it is zero.
    pub fn header_action(label: impl Into<String>, panel: impl Into<String>, count: usize) -> Self {
        let badge = (count > 0).then(|| count.to_string());
        Self::HeaderAction { label: label.into(), panel: panel.into(), badge }
    }
}
