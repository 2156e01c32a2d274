//! Whoever answers as a model: a provider's server, or a plugin.

use std::sync::Arc;

use sideroom_api::{Call, Error, Message, ModelRequest, Part, Result, Role, Usage};
use sideroom_models::{Cached, ErrorKind, Finish, Model, Progress, Prompt, Reply, Request};

use crate::log::new_id;
use crate::{CutShort, LocalAgent};

pub enum Speaker {
    Provider(Model),
    /// With the model's id.
    Plugin(String),
}

impl Speaker {
    pub fn context_window(&self) -> Option<u64> {
        self.provider()?.context_window()
    }

    pub fn cost(&self, usage: Usage) -> Option<f64> {
        self.provider()?.cost(usage)
    }

    fn provider(&self) -> Option<&Model> {
        match self {
            Self::Provider(model) => Some(model),
            Self::Plugin(_) => None,
        }
    }
}

impl LocalAgent {
    /// The error says what is missing, such as a key.
    pub fn check_model(&self, model: &str) -> Result<()> {
        self.speaker(model).map(drop)
    }

    pub(crate) fn speaker(&self, model: &str) -> Result<Speaker> {
        if self.plugins.provides_model(model) {
            return Ok(Speaker::Plugin(model.into()));
        }
        self.models
            .resolve(model)
            .map(Speaker::Provider)
            .map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Streams into the running turn of `audience`. [`Error::TooLarge`] says that the context is full.
    pub(crate) async fn hear(
        &self,
        speaker: &Speaker,
        call: &Arc<Call>,
        request: Request<'_>,
        audience: Option<&str>,
    ) -> Result<Reply> {
        let (agent, audience) = (self.shared(), audience.map(String::from));
        let mut announce = move |progress: Progress| {
            audience.iter().for_each(|id| agent.announce_progress(id, progress))
        };
        let model = match speaker {
            Speaker::Plugin(model) => model,
            Speaker::Provider(model) => {
                return model.complete(request, &mut announce).await.map_err(|error| {
                    match error.kind() {
                        ErrorKind::ContextOverflow => Error::TooLarge(error.to_string()),
                        _ => Error::Other(error.to_string()),
                    }
                });
            }
        };
        let Request { prompt, messages, effort } = request;
        let messages = messages.iter().map(|message| Message::clone(message)).collect();
        let request =
            ModelRequest { model, system: &prompt.system, tools: &prompt.tools, messages, effort };
        let mut reply = self
            .plugins
            .reply_to(call, request, Arc::new(move |text| announce(Progress::Text(text))))
            .await?;
        for part in &mut reply.parts {
            if let Part::ToolCall(call) = part {
                call.id = format!("call_{}", new_id());
            }
        }
        Ok(Reply {
            message: Message {
                role: Role::Assistant,
                parts: reply.parts,
                model: Some(model.clone()),
            },
            usage: reply.usage,
            finish: if reply.is_cut_off { Finish::OutputLimit } else { Finish::Complete },
        })
    }

    /// One question of a plugin's, outside any conversation. An answer that is not whole is an error.
    pub(crate) async fn complete_once(
        &self,
        call: &Arc<Call>,
        model: Option<&str>,
        system: String,
        prompt: String,
    ) -> Result<String> {
        let own = call.session.as_ref().map(|session| session.settings.model.as_str());
        let sessionless =
            || Error::Invalid("this call is made for no session, so name a model".into());
        let speaker = self.speaker(model.or(own).ok_or_else(sessionless)?)?;
        let messages = [Arc::new(Cached::new(Message::from_text(Role::User, prompt)))];
        let prompt = Cached::new(Prompt { system, tools: Vec::new() });
        let request = Request { prompt: &prompt, messages: &messages, effort: None };
        let reply = self.hear(&speaker, call, request, None).await?;
        if let Some(session) = &call.session {
            self.count_request(&session.id, &speaker, reply.usage);
        }
        let why = match CutShort::of(reply.finish) {
            None => return Ok(reply.message.text()),
            Some(CutShort::OutputLimit) => {
                "the answer was cut off at the model's output limit; ask for less, or raise the provider's `max_output_tokens`"
            }
            Some(CutShort::Refused) => {
                "the model's provider refused to finish the answer; try again, or another model"
            }
        };
        Err(Error::Other(why.into()))
    }
}
