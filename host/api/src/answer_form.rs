//! A plugin's own question to the user. See wit/ui.wit.

use serde::Serialize;
use utoipa::ToSchema;

/// What answers it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum AnswerForm {
    Confirm,
    Choose { choices: Vec<String> },
    Input,
}
