//! What the user is asked.

use serde::Serialize;
use utoipa::ToSchema;

/// What they are to judge.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[serde(tag = "type", content = "text", rename_all = "kebab-case")]
pub enum Shown {
    Command(String),
    /// In the unified format.
    Diff(String),
    /// As JSON.
    Arguments(String),
    Question(String),
}

impl Shown {
    pub fn text(&self) -> &str {
        let (Self::Command(text) | Self::Diff(text) | Self::Arguments(text) | Self::Question(text)) =
            self;
        text
    }
}

/// What answers a plugin's own question. See wit/ui.wit.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum AnswerForm {
    Confirm,
    Choose { choices: Vec<String> },
    Input,
}
