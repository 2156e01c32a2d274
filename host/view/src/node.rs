//! What a panel holds.

use serde::{Deserialize, Serialize};

use crate::{Action, Anchor};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Node {
    /// Plain text.
    Text {
        text: String,
        #[serde(default)]
        tone: Tone,
    },
    /// Drawn like a model's answer: no HTML and no images.
    Markdown {
        text: String,
    },
    Badge {
        text: String,
        #[serde(default)]
        tone: Tone,
    },
    /// A passage of the session. Choosing it scrolls there.
    Quote {
        anchor: Anchor,
    },
    Button(Button),
    /// Its children, side by side.
    Row {
        #[cfg_attr(feature = "schema", schema(no_recursion))]
        children: Vec<Node>,
    },
    /// Its children, one below the other, each set off from the next.
    List {
        #[cfg_attr(feature = "schema", schema(no_recursion))]
        children: Vec<Node>,
    },
    Form(Form),
    Conversation(Conversation),
    /// Newer than this reader, which skips it.
    #[serde(other)]
    Unknown,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum Tone {
    Muted,
    Primary,
    Warning,
    Danger,
    #[default]
    #[serde(other)]
    Normal,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Button {
    pub label: String,
    pub action: Action,
    #[serde(default)]
    pub tone: Tone,
    /// A question that the user must say yes to first.
    pub confirm: Option<String>,
}

/// Its action gets the `values` of its fields, which are cleared once it has succeeded.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Form {
    pub fields: Vec<Field>,
    /// The label of its button.
    pub submit: String,
    pub action: Action,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Field {
    pub name: String,
    pub label: String,
    #[serde(default)]
    pub kind: FieldKind,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "kebab-case")]
pub enum FieldKind {
    /// Gives a boolean.
    Checkbox,
    /// Gives a path, and offers a folder picker.
    Folder,
    #[default]
    #[serde(other)]
    Text,
}

/// A session's own messages, live, with the composer and queue of the main conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "camelCase")]
pub struct Conversation {
    /// None until the first message has made one.
    pub session: Option<String>,
    /// Names the draft, so that it outlasts a change of `session`.
    pub draft: String,
    pub placeholder: String,
    /// Gets each `message`. If it fails, the text stays in the composer.
    pub send: Action,
    /// Lets the user change the session's model.
    #[serde(default)]
    pub model_picker: bool,
}

impl Node {
    pub fn text(text: impl Into<String>, tone: Tone) -> Self {
        Self::Text { text: text.into(), tone }
    }

    pub fn markdown(text: impl Into<String>) -> Self {
        Self::Markdown { text: text.into() }
    }

    pub fn badge(text: impl Into<String>, tone: Tone) -> Self {
        Self::Badge { text: text.into(), tone }
    }

    pub fn button(label: impl Into<String>, action: Action) -> Self {
        Self::Button(Button { label: label.into(), action, tone: Tone::Normal, confirm: None })
    }

    /// A button for something that cannot be undone.
    pub fn danger(label: impl Into<String>, confirm: impl Into<String>, action: Action) -> Self {
        let confirm = Some(confirm.into());
        Self::Button(Button { label: label.into(), action, tone: Tone::Danger, confirm })
    }

    pub fn row(children: Vec<Node>) -> Self {
        Self::Row { children }
    }

    pub fn list(children: Vec<Node>) -> Self {
        Self::List { children }
    }

    /// Itself and all beneath it.
    pub fn count(&self) -> usize {
        1 + match self {
            Self::Row { children } | Self::List { children } => {
                children.iter().map(Self::count).sum()
            }
            Self::Form(form) => form.fields.len(),
            _ => 0,
        }
    }
}

impl Field {
    pub fn new(name: impl Into<String>, label: impl Into<String>, kind: FieldKind) -> Self {
        Self { name: name.into(), label: label.into(), kind }
    }
}
