//! From the blocks of a prompt to a message's text and attachments.

use agent_client_protocol_schema::v1::{
    ContentBlock, EmbeddedResourceResource, ResourceLink, Result,
};
use sideroom_protocol::{File, Image, Outgoing, TextSource};
use url::Url;

use crate::errors;

const UNSUPPORTED: &str = "a prompt may hold only text, images, links and embedded resources";

#[derive(Default)]
pub struct Content {
    /// Only what the user typed, which alone can be a command.
    pub typed: String,
    /// What the user typed, with the name of each resource in its place.
    pub text: String,
    /// What the user typed, and a mention of each linked file. A resource's name may be anyone's text.
    pub own_words: String,
    pub images: Vec<Image>,
    pub files: Vec<File>,
}

impl Content {
    pub fn of_prompt(blocks: Vec<ContentBlock>) -> Result<Self> {
        let mut content = Self::default();
        blocks.into_iter().try_for_each(|block| content.add(block))?;
        Ok(content)
    }

    /// Only what the user typed, which is all that a command takes.
    pub fn as_typed(&self) -> Outgoing {
        Outgoing::new(self.typed.clone(), TextSource::Typed)
    }

    pub fn into_message(self) -> Outgoing {
        let Self { text, own_words, images, files, .. } = self;
        Outgoing { images, files, ..Outgoing::new(text, TextSource::PartlyTyped(own_words)) }
    }

    fn add(&mut self, block: ContentBlock) -> Result<()> {
        match block {
            ContentBlock::Text(block) => {
                self.typed += &block.text;
                self.own_words += &block.text;
                self.text += &block.text;
            }
            ContentBlock::Image(image) => self.add_image(image.data),
            ContentBlock::ResourceLink(ResourceLink { uri, .. }) => {
                match local_path(&uri).filter(|it| !it.contains('"')) {
                    Some(path) => {
                        self.own_words += &format!(" @\"{path}\" ");
                        self.name(&format!("@\"{path}\"{}", lines_in(&uri)))
                    }
                    None => self.name(&uri),
                }
            }
            ContentBlock::Resource(embedded) => self.embed(embedded.resource)?,
            _ => return Err(errors::invalid_params(UNSUPPORTED)),
        }
        Ok(())
    }

    fn embed(&mut self, resource: EmbeddedResourceResource) -> Result<()> {
        match resource {
            EmbeddedResourceResource::TextResourceContents(it) => {
                let path = self.name_embedded(it.uri);
                self.files.push(File { path, text: it.text });
            }
            EmbeddedResourceResource::BlobResourceContents(it) => {
                let path = self.name_embedded(it.uri);
                if it.mime_type.is_some_and(|it| it.starts_with("image/")) {
                    self.add_image(it.blob);
                } else {
                    self.files.push(File { path, text: "[Left out: it is not text]".into() });
                }
            }
            _ => return Err(errors::invalid_params(UNSUPPORTED)),
        }
        Ok(())
    }

    fn add_image(&mut self, base64: String) {
        // The host takes the type from the bytes.
        self.images.push(Image::new("", base64));
    }

    /// Names an embedded resource in the text, and returns that name.
    fn name_embedded(&mut self, uri: String) -> String {
        let path = local_path(&uri).map(|path| path + lines_in(&uri)).unwrap_or(uri);
        self.name(&format!("`{path}`"));
        path
    }

    fn name(&mut self, resource: &str) {
        if self.text.ends_with(|last: char| !last.is_whitespace()) {
            self.text.push(' ');
        }
        self.text += resource;
        self.own_words.push(' ');
    }
}

fn local_path(uri: &str) -> Option<String> {
    let url = Url::parse(uri).ok().filter(|url| url.scheme() == "file")?;
    url.to_file_path().ok()?.into_os_string().into_string().ok()
}

/// An editor gives a selection's lines as a fragment, such as `#L3:5`.
fn lines_in(uri: &str) -> &str {
    uri.find('#').map_or("", |start| &uri[start..])
}
