//! Something that the user sends, and what becomes of it.

use serde::Serialize;
use utoipa::openapi::{ObjectBuilder, OneOfBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::{File, Image, Receipt, WhenBusy};

#[derive(Debug, Clone)]
pub struct Outgoing {
    pub text: String,
    pub source: TextSource,
    pub images: Vec<Image>,
    /// Files whose text the front end has already, such as an editor's selection.
    pub files: Vec<File>,
    pub when_busy: WhenBusy,
    /// Makes a second try at this send count once, and get the first one's answer.
    pub key: Option<String>,
}

/// Where a text came from. Only the user's own words can run a command or attach a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum TextSource {
    Typed,
    /// The user has written these words of it. The rest, such as a folded paste, may be anyone's.
    PartlyTyped(String),
    /// It may be anyone's, such as what comes through a pipe.
    Foreign,
}

#[derive(Debug, Clone, Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Sent {
    /// It was a slash command or a `!command`, with this to show.
    Command { output: String },
    #[serde(untagged)]
    Message(Receipt),
}

impl Outgoing {
    pub fn new(text: String, source: TextSource) -> Self {
        let (images, files) = Default::default();
        Self { text, source, images, files, when_busy: WhenBusy::Queue, key: None }
    }
}

/// Written by hand, since utoipa's derive overlooks a single untagged case.
impl PartialSchema for Sent {
    fn schema() -> RefOr<Schema> {
        let text = || ObjectBuilder::new().schema_type(Type::String);
        let status = text().enum_values(Some(["command"]));
        let command = ObjectBuilder::new()
            .property("status", status)
            .required("status")
            .property("output", text())
            .required("output");
        OneOfBuilder::new().item(command).item(Receipt::schema()).into()
    }
}

impl ToSchema for Sent {
    fn schemas(schemas: &mut Vec<(String, RefOr<Schema>)>) {
        Receipt::schemas(schemas);
    }
}
