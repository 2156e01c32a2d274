//! A conversation, in no provider's format.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Message {
    pub role: Role,
    pub parts: Vec<Part>,
    /// The model that wrote an assistant message, as `provider/name`. Only it gets the thinking back.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    User,
    Assistant,
    /// Holds exactly one [`Part::ToolResult`].
    Tool,
    /// Text from the host or a plugin. Models get it in the user's place.
    Notice,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(tag = "type", rename_all = "kebab-case")]
pub enum Part {
    Text { text: String },
    Image(Image),
    File(File),
    Thinking(Thinking),
    ToolCall(ToolCall),
    ToolResult(ToolResult),
}

/// A file that the user mentioned, as it was then.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct File {
    pub path: String,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Image {
    pub media_type: String,
    /// The image's bytes. It is empty where `id` stands for them.
    pub base64: String,
    /// Names the stored bytes of an image that is given as a link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
}

impl Image {
    pub fn new(media_type: impl Into<String>, base64: impl Into<String>) -> Self {
        Self { media_type: media_type.into(), base64: base64.into(), id: None }
    }

    /// Becomes what `load` gives for its id, if it is a link.
    pub fn load(&mut self, load: impl Fn(&str) -> crate::Result<Self>) -> crate::Result<()> {
        if let Some(id) = self.link() {
            *self = load(id)?;
        }
        Ok(())
    }

    /// The id of the bytes, if the image does not carry them itself.
    pub fn link(&self) -> Option<&str> {
        self.id.as_deref().filter(|_| self.base64.is_empty())
    }
}

impl Part {
    /// Replaces each image among `parts` that is a link with what `load` gives for its id.
    pub fn load_images(
        parts: &mut [Self],
        load: impl Fn(&str) -> crate::Result<Image>,
    ) -> crate::Result<()> {
        parts.iter_mut().filter_map(Self::image_mut).try_for_each(|image| image.load(&load))
    }

    pub fn image_mut(&mut self) -> Option<&mut Image> {
        match self {
            Self::Image(image) => Some(image),
            _ => None,
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Thinking {
    pub text: String,
    /// The provider's proof that it wrote `text`. Present only if it arrived whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// Thinking that the provider hid, and wants back as it is.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub redacted: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote them, which need not be valid JSON.
    pub arguments: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ToolResult {
    pub call_id: String,
    pub text: String,
    pub is_error: bool,
}

/// Tokens of one request, or the sum of several.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
pub struct Usage {
    /// All input, the cached part included.
    pub input: u64,
    pub cached_input: u64,
    /// The part of the input that was written to the cache, where that has a price of its own.
    pub cache_written: u64,
    pub output: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input += other.input;
        self.cached_input += other.cached_input;
        self.cache_written += other.cache_written;
        self.output += other.output;
    }
}

impl Message {
    pub fn from_text(role: Role, text: impl Into<String>) -> Self {
        Self { role, parts: vec![Part::Text { text: text.into() }], model: None }
    }

    pub fn from_result(result: ToolResult) -> Self {
        Self { role: Role::Tool, parts: vec![Part::ToolResult(result)], model: None }
    }

    /// What a reader sees: the text and tool results, without thinking or calls.
    pub fn text(&self) -> String {
        self.parts
            .iter()
            .filter_map(|part| match part {
                Part::Text { text } | Part::ToolResult(ToolResult { text, .. }) => {
                    Some(text.as_str())
                }
                _ => None,
            })
            .collect()
    }

    pub fn has_images(&self) -> bool {
        self.parts.iter().any(|part| matches!(part, Part::Image(_)))
    }

    pub fn tool_calls(&self) -> impl Iterator<Item = &ToolCall> {
        self.parts.iter().filter_map(|part| match part {
            Part::ToolCall(call) => Some(call),
            _ => None,
        })
    }
}
