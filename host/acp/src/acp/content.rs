//! From the blocks of a prompt to a message's text and attachments.

use serde::Deserialize;
use serde_json::Value;
use sideroom_api::{File, Image};
use sideroom_mcp::rpc::{Fault, parse_params};
use url::Url;

#[derive(Deserialize)]
struct Params {
    prompt: Vec<Block>,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block {
    Text { text: String },
    Image { data: String },
    ResourceLink { uri: String },
    Resource { resource: Resource },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    uri: String,
    text: Option<String>,
    blob: Option<String>,
    mime_type: Option<String>,
}

#[derive(Default)]
pub struct Content {
    /// Only what the user typed, which alone can be a command.
    pub typed: String,
    /// That, with the name of each resource in its place.
    pub text: String,
    /// What the user typed, and a mention of each linked file. A resource's name may be anyone's text.
    pub own_words: String,
    pub images: Vec<Image>,
    pub files: Vec<File>,
}

impl Content {
    pub fn of_prompt(params: Value) -> Result<Self, Fault> {
        let mut content = Self::default();
        parse_params::<Params>(params)?.prompt.into_iter().for_each(|block| content.add(block));
        Ok(content)
    }

    fn add(&mut self, block: Block) {
        // The type is taken from the bytes.
        let image = |base64| Image { media_type: String::new(), base64 };
        match block {
            Block::Text { text } => {
                self.typed += &text;
                self.own_words += &text;
                self.text += &text;
            }
            Block::Image { data } => self.images.push(image(data)),
            Block::ResourceLink { uri } => match local_path(&uri).filter(|it| !it.contains('"')) {
                Some(path) => {
                    self.own_words += &format!(" @\"{path}\" ");
                    self.name(&format!("@\"{path}\"{}", lines_in(&uri)))
                }
                None => self.name(&uri),
            },
            Block::Resource { resource: Resource { uri, text, blob, mime_type } } => {
                let path = local_path(&uri).map(|path| path + lines_in(&uri)).unwrap_or(uri);
                self.name(&format!("`{path}`"));
                match blob.filter(|_| mime_type.is_some_and(|it| it.starts_with("image/"))) {
                    Some(base64) => self.images.push(image(base64)),
                    None => {
                        let text = text.unwrap_or_else(|| "[Left out: it is not text]".into());
                        self.files.push(File { path, text });
                    }
                }
            }
        }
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
