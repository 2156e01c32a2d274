//! What plugins read of a session, and add to it.

use std::sync::Arc;

use async_trait::async_trait;
use serde_json::value::RawValue;
use sideroom_api::{
    Author, Error, Header, Limits, LoggedMessage, Page, PluginId, Result, RunId, Seq, SessionId,
    capability,
};
use sideroom_protocol::SettingsChange;
use sideroom_store::{Batch, Durability, Entry, Logged, MessageEntry, Store};

use crate::session::{LiveSessions, SessionEditor, SessionLifecycle};
use crate::size_limits::check_text;

pub struct PluginSessions {
    pub store: Arc<Store>,
    pub live: Arc<LiveSessions>,
    pub editor: Arc<SessionEditor>,
    pub lifecycle: Arc<SessionLifecycle>,
    pub limits: Limits,
}

#[async_trait]
impl capability::Sessions for PluginSessions {
    fn header(&self, session: &SessionId) -> Result<Header> {
        self.store.header(session)
    }

    fn running_turn(&self, session: &SessionId) -> Option<RunId> {
        self.live.with_turn(session, |turn| turn.run.clone())
    }

    fn messages(&self, session: &SessionId, page: Page) -> Result<Vec<LoggedMessage>> {
        let whole = |Logged { seq, entry: MessageEntry { mut message, .. }, .. }| {
            self.store.load_images(&mut message.parts).map(|()| LoggedMessage { seq, message })
        };
        self.store.messages(session, page)?.into_iter().map(whole).collect()
    }

    fn entries(
        &self,
        session: &SessionId,
        plugin: &PluginId,
        page: Page,
    ) -> Result<Vec<(Seq, String)>> {
        self.store.plugin_entries(session, plugin, page)
    }

    async fn append_entry(
        &self,
        session: &SessionId,
        plugin: &PluginId,
        data: String,
    ) -> Result<()> {
        check_text(&self.store.header(session)?, &data, &self.limits)?;
        let data =
            RawValue::from_string(data).map_err(|error| Error::Invalid(error.to_string()))?;
        let batch = Batch::of(Author::Plugin(plugin.clone()), Entry::Plugin(data));
        self.editor.edit(session, |edit| edit.append(batch, Durability::Synced)).await
    }

    async fn set_model(&self, session: &SessionId, model: String, author: Author) -> Result<()> {
        let change = SettingsChange { model: Some(model), ..SettingsChange::default() };
        self.lifecycle.change(session, change, author).await.map(drop)
    }
}
