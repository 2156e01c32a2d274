//! What becomes of something that the user has typed.

use std::sync::Arc;

use serde::Serialize;
use serde_json::json;
use sideroom_api::{Agent, Author, Call, Failure, Image, Receipt, WhenBusy};
use utoipa::openapi::{ObjectBuilder, OneOfBuilder, RefOr, Schema, Type};
use utoipa::{PartialSchema, ToSchema};

use crate::slash::{self, SlashCommand};
use crate::{Host, attachments};

pub struct Outgoing {
    pub text: String,
    pub images: Vec<Image>,
    pub when_busy: WhenBusy,
    /// What the user has written of `text` themselves. Only a file that this mentions is attached,
    /// and a text with none of it is never a command.
    pub own_words: Option<String>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum Sent {
    /// It was a slash command or a `!command`, with this to show.
    Command { output: String },
    #[serde(untagged)]
    Message(Receipt),
}

/// By hand, since utoipa's derive overlooks a single untagged case.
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

impl ToSchema for Sent {}

impl Outgoing {
    pub fn typed(text: String, when_busy: WhenBusy) -> Self {
        Self { own_words: Some(text.clone()), ..Self::untyped(text, when_busy) }
    }

    /// Text that may be anyone's, such as what comes through a pipe.
    pub fn untyped(text: String, when_busy: WhenBusy) -> Self {
        Self { text, images: Vec::new(), when_busy, own_words: None }
    }
}

impl Host {
    /// [`Host::send_with`], for text alone.
    pub async fn send(
        &self,
        session: &str,
        text: String,
        when_busy: WhenBusy,
        locale: &Arc<str>,
    ) -> Result<Sent, Failure> {
        self.send_with(session, Outgoing::typed(text, when_busy), locale).await
    }

    /// Runs a command at once, even during a turn. Submits anything else, with the files that it mentions.
    pub async fn send_with(
        &self,
        session: &str,
        outgoing: Outgoing,
        locale: &Arc<str>,
    ) -> Result<Sent, Failure> {
        let Outgoing { text, images, when_busy, own_words } = outgoing;
        let call = self.user_call(Some(self.agent.header(session)?), locale);
        // One that is too long is refused as a message, which names the limit.
        let own_words = own_words.filter(|_| text.len() <= self.config.limits.message_bytes);
        if let Some(command) = own_words.as_ref().and_then(|_| self.as_command(&text)) {
            if !images.is_empty() {
                return Err(Failure::new(
                    400,
                    "invalid",
                    "a command takes no images; send them with a message",
                ));
            }
            let output = match command {
                Command::Slash(command) => self.run_command(&call, command).await,
                Command::Shell(line) => self.run_in_shell(&call, session, line).await,
            };
            self.agent.recheck_jobs().await;
            return Ok(Sent::Command { output: output? });
        }
        let mut parts = attachments::images(images)?;
        if let Some(own_words) = own_words {
            parts.extend(attachments::mentioned_files(&call, &own_words).await?);
        }
        Ok(Sent::Message(self.agent.submit_with(session, text, parts, when_busy, Author::User)?))
    }

    /// Whether sending this would run it, rather than say it to the model.
    pub fn is_command(&self, text: &str) -> bool {
        self.as_command(text).is_some()
    }

    fn as_command<'a>(&self, text: &'a str) -> Option<Command<'a>> {
        let slash = slash::parse(text, |name| self.knows_command(name)).map(Command::Slash);
        slash.or_else(|| slash::shell_line(text).map(Command::Shell))
    }

    /// Confined like the model's own commands. The model reads of it at its next step.
    async fn run_in_shell(
        &self,
        call: &Arc<Call>,
        session: &str,
        line: &str,
    ) -> Result<String, Failure> {
        let output =
            self.agent.call_tool(call, "bash", &json!({ "command": line }).to_string()).await?.text;
        let note = format!("[The user ran a command.]\n$ {line}\n{output}");
        if let Err(refusal) = self.agent.note_for_model(session, &note) {
            return Ok(format!("{output}\nThe model will not see this: {refusal}"));
        }
        Ok(output.trim_end().into())
    }
}

enum Command<'a> {
    Slash(SlashCommand<'a>),
    Shell(&'a str),
}
