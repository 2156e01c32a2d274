//! Styled text.

use serde::{Deserialize, Serialize};

use crate::Tone;

/// A piece of a line, in one style.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Span {
    pub text: String,
    #[serde(default)]
    pub tone: Tone,
    #[serde(default)]
    pub bold: bool,
    #[serde(default)]
    pub italic: bool,
    /// A line runs through it.
    #[serde(default)]
    pub struck: bool,
    /// The page draws it in a font of fixed width.
    #[serde(default)]
    pub code: bool,
}

impl Span {
    pub fn new(text: impl Into<String>, tone: Tone) -> Self {
        Self { text: text.into(), tone, ..Self::default() }
    }
}
