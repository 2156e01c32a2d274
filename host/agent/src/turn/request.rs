//! Makes a turn's requests to its model, and compacts the history when it does not fit.

use std::sync::Arc;

use sideroom_api::capability::Ui;
use sideroom_api::{
    Audience, Author, Call, Error, Header, Level, ModelChoice, PluginId, Plugins, Result, SessionId,
};
use sideroom_models::{Reply, Request};
use sideroom_store::{Batch, Durability, Store};

use super::{prompt, warning};
use crate::calls::Calls;
use crate::context_edits::Conversation;
use crate::history::{Compactor, Context, Histories, History, Keep};
use crate::models::{ModelRouter, RoutedModel};
use crate::notices::Notices;
use crate::session::{LiveSessions, SessionEditor};
use crate::tools::ToolCatalog;

/// The compactions to try, in order, when a request overflows the context.
const COMPACTIONS_AFTER_OVERFLOW: [Keep; 2] = [Keep::RecentSteps, Keep::Nothing];

/// Compact once the context is this full, which leaves room for the reply and for a wrong guess.
const FULL_AT_PERCENT: u64 = 85;

pub struct Requester {
    pub store: Arc<Store>,
    pub live: Arc<LiveSessions>,
    pub editor: Arc<SessionEditor>,
    pub calls: Arc<Calls>,
    pub histories: Arc<Histories>,
    pub compactor: Arc<Compactor>,
    pub models: Arc<ModelRouter>,
    pub plugins: Arc<dyn Plugins>,
    pub catalog: Arc<ToolCatalog>,
    pub notices: Arc<Notices>,
}

/// The requests of one turn.
pub struct TurnRequests<'a> {
    requester: &'a Requester,
    session: &'a SessionId,
    history: Arc<History>,
    /// Whether to compact before the context is full. It is off once that has failed in this turn.
    compacts_early: bool,
    /// How many it has made.
    steps: u32,
}

impl Requester {
    pub fn for_turn<'a>(&'a self, session: &'a SessionId) -> Result<TurnRequests<'a>> {
        let history = self.histories.of(&self.store.header(session)?);
        Ok(TurnRequests { requester: self, session, history, compacts_early: true, steps: 0 })
    }

    /// Puts the pending notices and steers into the conversation.
    async fn deliver_waiting(&self, id: &SessionId) -> Result<()> {
        let has_steers = self.live.with_lease(id, |lease| lease.inbox.has_steers());
        if has_steers == Some(false) && !self.store.has_pending_notices(id)? {
            return Ok(());
        }
        let deliver = self.editor.edit(id, |edit| {
            let (mut inbox, mut batch) = (edit.inbox(), Batch::default());
            edit.deliver_notices(&mut batch)?;
            let effects = inbox.step();
            edit.commit(edit.plan(inbox, effects, batch)?, Durability::Unsynced)
        });
        deliver.await
    }
}

impl TurnRequests<'_> {
    pub async fn ask(&mut self) -> Result<Reply> {
        let (Requester { calls, models, compactor, notices, .. }, id) =
            (self.requester, self.session);
        let (call, session) = calls.for_session(id, Author::Host)?;
        let mut model = models.route(&session.settings.model)?;
        let mut context = self.prepare(&call, &session).await?;
        let mut effort = session.settings.effort.clone();
        if let Some(choice) = self.choose_model(&call, &session, &context).await {
            (model, effort) = (models.route(&choice.model)?, choice.effort);
        }
        self.steps += 1;
        let is_full = |context: &Context| {
            let window = model.context_window();
            window.is_some_and(|window| context.tokens() * 100 > window * FULL_AT_PERCENT)
        };
        if self.compacts_early && is_full(&context) {
            match compactor.compact_context(&call, id, &context, Keep::RecentSteps, "").await {
                Ok(()) => context = self.prepare(&call, &session).await?,
                Err(why) => {
                    let text = format!("The context is nearly full, and was not compacted: {why}");
                    notices.show(warning(id, &text));
                }
            }
            self.compacts_early = !is_full(&context);
        }
        let mut remedies = COMPACTIONS_AFTER_OVERFLOW.into_iter();
        loop {
            let overflow = match self.send(&model, effort.as_deref(), &call, &context).await {
                Err(Error::TooLarge(overflow)) => overflow,
                other => return other,
            };
            let compacted = match remedies.next() {
                Some(keep) => compactor.compact_context(&call, id, &context, keep, "").await,
                None => Err(Error::Other("it still does not fit".into())),
            };
            compacted.map_err(|why| {
                Error::Other(format!(
                    "{overflow}\nCompacting did not help: {why}. Start a new session, or choose a model with a larger context."
                ))
            })?;
            context = self.prepare(&call, &session).await?;
        }
    }

    /// Gives none if the session's own model and effort stand.
    async fn choose_model(
        &self,
        call: &Arc<Call>,
        Header { settings, .. }: &Header,
        context: &Context,
    ) -> Option<ModelChoice> {
        let Requester { plugins, models, .. } = self.requester;
        let usual = ModelChoice { model: settings.model.clone(), effort: settings.effort.clone() };
        let check = |choice: &ModelChoice| models.check_choice(choice);
        let (plugin, choice) = plugins.choose_model(call, &usual, self.steps, &check).await?;
        if context.last_model().is_some_and(|last| last != choice.model) {
            self.tell_cache_cost(&plugin, &format!("It has changed the model to {}", choice.model));
        }
        Some(choice)
    }

    fn tell_cache_cost(&self, plugin: &PluginId, change: &str) {
        let text = format!("{change}, which costs the provider's prompt cache.");
        let to = Some(Audience::Session(self.session.clone()));
        self.requester.notices.tell_user(plugin, to, Level::Warning, &text);
    }

    async fn send(
        &self,
        model: &RoutedModel,
        effort: Option<&str>,
        call: &Arc<Call>,
        context: &Context,
    ) -> Result<Reply> {
        let Requester { store, models, live, plugins, .. } = self.requester;
        let mut edits = std::mem::take(&mut *self.history.edits.lock());
        let (Conversation { prompt, messages }, revisers) =
            edits.apply(&**plugins, call, context.conversation()).await?;
        *self.history.edits.lock() = edits;
        for plugin in revisers {
            self.tell_cache_cost(&plugin, "It has changed what the model was sent earlier");
        }
        let request = Request {
            effort,
            load_image: &|id| store.image(id),
            ..Request::new(&prompt, &messages)
        };
        let reply = models.stream_reply(model, call, request, Some(self.session.clone())).await?;
        live.with_turn(self.session, |turn| {
            turn.spending.context_tokens = reply.usage.input + reply.usage.output;
            turn.spending.context_window = model.context_window();
        });
        Ok(reply)
    }

    /// Brings the prompt, the notices and the steers into the history.
    async fn prepare(&self, call: &Arc<Call>, session: &Header) -> Result<Context> {
        let Requester { store, plugins, catalog, editor, .. } = self.requester;
        let current = prompt::assemble(store, &**plugins, catalog, call, session).await?;
        self.requester.deliver_waiting(self.session).await?;
        let context = self.context()?;
        let Some(changes) = prompt::changes(session, &context, current) else { return Ok(context) };
        editor.append(self.session, changes).await?;
        self.context()
    }

    fn context(&self) -> Result<Context> {
        let last_seq = self.requester.live.with_lease(self.session, |lease| lease.last_seq);
        self.history.context_as_of(last_seq)
    }
}
