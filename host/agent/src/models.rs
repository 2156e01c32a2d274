//! Finds who answers for a model's name, a provider's server or a plugin, and asks them.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use sideroom_api::{
    Call, CutShort, Error, Message, ModelChoice, ModelRequest, Part, Plugins, Result, Role, RunId,
    SessionId, Usage, capability,
};
use sideroom_models::{Cached, ErrorKind, Finish, Model, Models, Progress, Prompt, Reply, Request};

use crate::context_edits::{ContextEdits, Conversation};
use crate::request_tap::RequestTap;
use crate::session::{Announcer, LiveSessions};

pub struct ModelRouter {
    pub(crate) providers: Models,
    pub(crate) plugins: Arc<dyn Plugins>,
    pub(crate) live: Arc<LiveSessions>,
    pub(crate) announcer: Arc<Announcer>,
}

/// A model that can be asked.
pub enum RoutedModel {
    OfProvider(Model),
    OfPlugin { id: String, context_window: Option<u64> },
}

impl RoutedModel {
    pub fn context_window(&self) -> Option<u64> {
        match self {
            Self::OfProvider(model) => model.context_window(),
            Self::OfPlugin { context_window, .. } => *context_window,
        }
    }

    fn of_provider(&self) -> Option<&Model> {
        match self {
            Self::OfProvider(model) => Some(model),
            Self::OfPlugin { .. } => None,
        }
    }
}

impl ModelRouter {
    pub fn providers(&self) -> &Models {
        &self.providers
    }

    /// Fails if the model cannot be asked, and says what is missing, such as a key.
    pub fn check(&self, model: &str) -> Result<()> {
        self.route(model).map(drop)
    }

    pub(crate) fn check_choice(&self, ModelChoice { model, effort }: &ModelChoice) -> Result<()> {
        self.check(model).and_then(|()| check_effort(effort.as_deref()))
    }

    pub(crate) fn route(&self, model: &str) -> Result<RoutedModel> {
        if self.plugins.provides_model(model) {
            let context_window = self.plugins.context_window(model);
            return Ok(RoutedModel::OfPlugin { id: model.into(), context_window });
        }
        let found = self.providers.resolve(model).map(RoutedModel::OfProvider);
        found.map_err(|error| Error::Invalid(error.to_string()))
    }

    /// Asks a model, shows its reply in the running turn of `shown_in` as it comes, and charges it to
    /// the call's session. [`Error::TooLarge`] says that the context is full.
    pub(crate) async fn stream_reply(
        &self,
        model: &RoutedModel,
        call: &Arc<Call>,
        request: Request<'_>,
        shown_in: Option<SessionId>,
    ) -> Result<Reply> {
        let (announcer, started) = (self.announcer.clone(), Instant::now());
        let mut show = move |progress: Progress| {
            shown_in.iter().for_each(|id| announcer.progress(id, progress))
        };
        let reply = match model {
            RoutedModel::OfPlugin { id, .. } => self.ask_plugin(id, call, request, show).await?,
            RoutedModel::OfProvider(model) => {
                let tap = RequestTap::open(&self.plugins, call, model.id());
                let request = Request { tap: tap.as_ref(), ..request };
                model.complete(request, &mut show).await.map_err(|error| match error.kind() {
                    ErrorKind::ContextOverflow => Error::TooLarge(error.to_string()),
                    _ => Error::Other(error.to_string()),
                })?
            }
        };
        tracing::debug!(usage = ?reply.usage, finish = ?reply.finish, took = ?started.elapsed(), "the model replied");
        call.session.iter().for_each(|session| self.charge(&session.id, model, reply.usage));
        Ok(reply)
    }

    async fn ask_plugin(
        &self,
        model: &str,
        call: &Arc<Call>,
        Request { prompt, messages, effort, load_image, .. }: Request<'_>,
        show: impl Fn(Progress) + Send + Sync + 'static,
    ) -> Result<Reply> {
        let mut messages: Vec<_> = messages.iter().map(|message| Message::clone(message)).collect();
        for message in &mut messages {
            Part::load_images(&mut message.parts, load_image)?;
        }
        let request =
            ModelRequest { model, system: &prompt.system, tools: &prompt.tools, messages, effort };
        let on_text = Arc::new(move |text: &str| show(Progress::Text(text)));
        let mut reply = self.plugins.reply_to(call, request, on_text).await?;
        for part in &mut reply.parts {
            if let Part::ToolCall(call) = part {
                call.id = format!("call_{}", RunId::random());
            }
        }
        Ok(Reply {
            message: Message {
                role: Role::Assistant,
                parts: reply.parts,
                model: Some(model.into()),
            },
            usage: reply.usage,
            finish: if reply.is_cut_off { Finish::OutputLimit } else { Finish::Complete },
        })
    }

    /// Adds what a request has used to the session's running turn, and to each turn that waits for that.
    fn charge(&self, session: &SessionId, model: &RoutedModel, usage: Usage) {
        let cost = model.of_provider().and_then(|model| model.cost(usage));
        for session in self.live.with_waiters(session) {
            self.live.with_turn(&session, |turn| {
                turn.spending.usage += usage;
                turn.spending.cost =
                    turn.spending.cost.into_iter().chain(cost).reduce(|a, b| a + b);
            });
        }
    }
}

#[async_trait]
impl capability::Completion for ModelRouter {
    /// An answer that is not whole is an error.
    async fn complete(
        &self,
        call: &Arc<Call>,
        model: Option<&str>,
        system: String,
        prompt: String,
    ) -> Result<String> {
        let own = call.session.as_ref().map(|session| session.settings.model.as_str());
        let sessionless =
            || Error::Invalid("this call is made for no session, so name a model".into());
        let model = self.route(model.or(own).ok_or_else(sessionless)?)?;
        let asked = Conversation {
            messages: vec![Arc::new(Cached::new(Message::from_text(Role::User, prompt)))],
            prompt: Arc::new(Cached::new(Prompt { system, tools: Vec::new() })),
        };
        let (Conversation { prompt, messages }, _) =
            ContextEdits::default().apply(&*self.plugins, call, asked).await?;
        let reply = self.stream_reply(&model, call, Request::new(&prompt, &messages), None).await?;
        let why = match cut_short(reply.finish) {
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

pub fn cut_short(finish: Finish) -> Option<CutShort> {
    match finish {
        Finish::Complete => None,
        Finish::OutputLimit => Some(CutShort::OutputLimit),
        Finish::Refused => Some(CutShort::Refused),
    }
}

pub fn check_effort(effort: Option<&str>) -> Result<()> {
    let checked = effort.map_or(Ok(()), sideroom_models::check_effort);
    checked.map_err(|error| Error::Invalid(error.to_string()))
}
