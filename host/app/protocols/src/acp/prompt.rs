//! A prompt: a message or a command, answered once the turns that it caused have ended.

use std::collections::HashMap;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};
use sideroom_api::{Agent, Author, Failure, File, Image, Part, WhenBusy};
use sideroom_core::{Sent, attachments};
use sideroom_mcp::rpc::{Answer, Fault, parse_params};
use tokio_util::sync::CancellationToken;
use url::Url;

use super::thread::Thread;
use super::{Editor, fault};

pub struct Prompt {
    thread: Arc<Thread>,
    content: Content,
    cancel: CancellationToken,
}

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
struct Content {
    /// Only what the user typed, which alone can be a command.
    typed: String,
    /// That, with the name of each resource in its place.
    text: String,
    images: Vec<Image>,
    files: Vec<File>,
}

impl Content {
    fn add(&mut self, block: Block) {
        // The type is taken from the bytes.
        let image = |base64| Image { media_type: String::new(), base64 };
        match block {
            Block::Text { text } => {
                self.typed += &text;
                self.text += &text;
            }
            Block::Image { data } => self.images.push(image(data)),
            Block::ResourceLink { uri } => match local_path(&uri).filter(|it| !it.contains('"')) {
                Some(path) => self.name(&format!("@\"{path}\"{}", lines_in(&uri))),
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

impl Editor {
    /// From here on, a cancel reaches it.
    pub(super) fn begin_prompt(&self, params: Value) -> Result<Prompt, Fault> {
        let (thread, mut content) = (self.thread_named(&params)?, Content::default());
        parse_params::<Params>(params)?.prompt.into_iter().for_each(|block| content.add(block));
        let cancel = thread.state.lock().cancel.clone();
        Ok(Prompt { thread, content, cancel })
    }

    pub(super) async fn answer_prompt(self: Arc<Self>, prompt: Prompt) -> Answer {
        let Prompt { thread, content, cancel } = prompt;
        self.host.refresh_plugins().await.map_err(fault)?;
        self.catch_up().await;
        thread.state.lock().failure = None;
        // A command runs beside the turns that are under way, and a message after them.
        let is_command = self.host.is_command(&content.typed);
        let beside = if is_command { self.running.borrow().clone() } else { HashMap::new() };
        tokio::select! {
            biased;
            () = cancel.cancelled() => {}
            sent = self.send(&thread, content, is_command) => sent.map_err(fault)?,
        }
        let mut changes = self.running.subscribe();
        loop {
            self.catch_up().await;
            changes.mark_unchanged();
            if self.turns_of(&thread).iter().all(|(id, run)| beside.get(id) == Some(run)) {
                break;
            }
            changes.changed().await.map_err(Fault::failed)?;
        }
        let failure = thread.state.lock().failure.take();
        match failure {
            _ if cancel.is_cancelled() => Ok(json!({ "stopReason": "cancelled" })),
            Some(error) => Err(Fault::failed(error)),
            None => Ok(json!({ "stopReason": "end_turn" })),
        }
    }

    async fn send(
        &self,
        thread: &Thread,
        content: Content,
        is_command: bool,
    ) -> Result<(), Failure> {
        let (host, session) = (&self.host, thread.session());
        let Content { typed, text, images, files } = content;
        if is_command {
            if typed != text || !images.is_empty() {
                thread.remark("A command takes only text, so the attachments were left out.");
            }
            let sent = host.send(&session, typed, WhenBusy::Queue, &host.locale).await?;
            if let Sent::Command { output } = sent {
                thread.remark(&output);
            }
            return Ok(());
        }
        let call = host.user_call(Some(host.agent.header(&session)?), &host.locale);
        let mut parts = attachments::images(images)?;
        parts.extend(attachments::mentioned_files(&call, &text).await?);
        parts.extend(files.into_iter().map(Part::File));
        host.agent.submit_with(&session, text, parts, WhenBusy::Queue, Author::User)?;
        Ok(())
    }

    pub(super) async fn cancel(&self, thread: &Arc<Thread>) {
        std::mem::take(&mut thread.state.lock().cancel).cancel();
        self.catch_up().await;
        for session in self.turns_of(thread).keys() {
            // It may have ended by itself.
            let _ = self.host.agent.stop(session).await;
        }
    }

    /// The runs of its session and of that one's forks, by session.
    fn turns_of(&self, thread: &Arc<Thread>) -> HashMap<String, String> {
        let mut turns = self.running.borrow().clone();
        turns.retain(|session, _| self.thread_of(session).is_some_and(|it| it.id == thread.id));
        turns
    }
}
