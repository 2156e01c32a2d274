//! What a panel, a widget or a card holds.

use serde::{Deserialize, Serialize};

use crate::{Action, Anchor, Span};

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
    /// Each row has a cell for each column.
    Table {
        columns: Vec<String>,
        rows: Vec<Vec<String>>,
    },
    /// A change, in the unified format.
    Diff {
        text: String,
    },
    /// Text whose every space counts. The page highlights a `language` that it knows.
    Code {
        text: String,
        language: Option<String>,
    },
    /// A bar that shows how much of `total` is `done`.
    Progress {
        label: String,
        done: u64,
        total: u64,
    },
    Select(Select),
    /// Lines of text, each made of spans with their own styles.
    Lines {
        lines: Vec<Vec<Span>>,
    },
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
    Success,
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

/// Picks one of its choices. Its action gets that choice's value, as `value` in `values`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Select {
    pub label: String,
    pub choices: Vec<Choice>,
    pub action: Action,
    /// The value of the choice that is shown as picked.
    pub value: Option<String>,
}

/// One thing that a select offers.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Choice {
    pub value: String,
    pub label: String,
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

    pub fn diff(text: impl Into<String>) -> Self {
        Self::Diff { text: text.into() }
    }

    pub fn code(text: impl Into<String>, language: Option<&str>) -> Self {
        Self::Code { text: text.into(), language: language.map(String::from) }
    }

    pub fn progress(label: impl Into<String>, done: u64, total: u64) -> Self {
        Self::Progress { label: label.into(), done, total }
    }

    pub fn lines(lines: impl IntoIterator<Item = Vec<Span>>) -> Self {
        Self::Lines { lines: lines.into_iter().collect() }
    }

    /// Whether `test` holds for itself or for a node beneath it.
    pub fn has(&self, test: fn(&Self) -> bool) -> bool {
        match self {
            Self::Row { children } | Self::List { children } => {
                test(self) || children.iter().any(|child| child.has(test))
            }
            _ => test(self),
        }
    }

    /// Itself and all beneath it.
    pub fn count(&self) -> usize {
        1 + match self {
            Self::Row { children } | Self::List { children } => {
                children.iter().map(Self::count).sum()
            }
            Self::Form(form) => form.fields.len(),
            Self::Select(select) => select.choices.len(),
            Self::Table { columns, rows } => columns.len().max(1).saturating_mul(rows.len() + 1),
            Self::Lines { lines } => lines.iter().map(|spans| spans.len().max(1)).sum(),
            _ => 0,
        }
    }
}

impl Field {
    pub fn new(name: impl Into<String>, label: impl Into<String>, kind: FieldKind) -> Self {
        Self { name: name.into(), label: label.into(), kind }
    }
}

impl Select {
    /// The key in an interaction's `values` that holds what the user has picked.
    pub const VALUE: &str = "value";
}

impl Choice {
    pub fn new(value: impl Into<String>, label: impl Into<String>) -> Self {
        Self { value: value.into(), label: label.into() }
    }
}
