//! What plugins change about the calling session.

use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::capability::{self, Ui};
use sideroom_api::{
    Adjust, Adjustment, Audience, Author, Error, Level, PluginId, Result, Seq, SessionId,
    SessionSettings,
};
use sideroom_protocol::SettingsChange;
use sideroom_store::{Batch, Durability, Entry, Kind, Label, Store};

use crate::notices::Notices;
use crate::session::{SessionEditor, SessionLifecycle, message_at};

const LONGEST_LABEL: usize = 200;
const MOST_ADDED_TOOLS: usize = 64;
/// An adjustment lies in the session's header, which each step reads several times.
const LARGEST_ADJUSTMENT: usize = 256 << 10;

pub struct SessionControls {
    pub store: Arc<Store>,
    pub editor: Arc<SessionEditor>,
    pub lifecycle: Arc<SessionLifecycle>,
    pub notices: Arc<Notices>,
}

#[async_trait]
impl capability::Controls for SessionControls {
    async fn set_title(&self, session: &SessionId, by: &PluginId, title: String) -> Result<()> {
        let change = SettingsChange { title: Some(title), ..SettingsChange::default() };
        self.lifecycle.change(session, change, Author::Plugin(by.clone())).await.map(drop)
    }

    async fn set_effort(
        &self,
        session: &SessionId,
        by: &PluginId,
        effort: Option<String>,
    ) -> Result<()> {
        let effort = Some(effort.unwrap_or_default());
        let change = SettingsChange { effort, ..SettingsChange::default() };
        self.lifecycle.change(session, change, Author::Plugin(by.clone())).await.map(drop)
    }

    async fn set_label(
        &self,
        session: &SessionId,
        by: &PluginId,
        message: Seq,
        label: Option<String>,
    ) -> Result<()> {
        if label.as_ref().is_some_and(|label| label.len() > LONGEST_LABEL) {
            return Err(Error::TooLarge(format!("a label has at most {LONGEST_LABEL} bytes")));
        }
        message_at(&self.store, session, message)?;
        let batch = Batch::of(Author::Plugin(by.clone()), Entry::Label(Label { message, label }));
        self.editor.edit(session, |edit| edit.append(batch, Durability::Synced)).await
    }

    async fn adjust(&self, session: &SessionId, by: &PluginId, change: Adjust) -> Result<()> {
        let own_tools = |settings: &SessionSettings| {
            let own = settings.adjustments.get(by).cloned().unwrap_or_default();
            (own.hidden_tools, own.added_tools)
        };
        let (before, plugin) = (own_tools(&self.store.header(session)?.settings), by.clone());
        let apply = move |settings: &mut SessionSettings| {
            let mut own = settings.adjustments.remove(&plugin).unwrap_or_default();
            own.apply(change);
            check_size(&own)?;
            settings.adjustments.extend((own != Adjustment::default()).then_some((plugin, own)));
            Ok(())
        };
        let after = self.lifecycle.revise(session, Author::Plugin(by.clone()), None, apply).await?;
        if own_tools(&after.settings) != before
            && self.store.last(session, Kind::Prompt, 0..Seq::MAX)?.is_some()
        {
            let text = "It has changed the tool list, which costs the provider's prompt cache.";
            self.notices.tell_user(by, Some(Audience::Session(after.id)), Level::Warning, text);
        }
        Ok(())
    }
}

fn check_size(adjustment: &Adjustment) -> Result<()> {
    if adjustment.added_tools.len() > MOST_ADDED_TOOLS {
        return Err(Error::TooMany(format!("a plugin adds at most {MOST_ADDED_TOOLS} tools")));
    }
    if serde_json::json!(adjustment).to_string().len() > LARGEST_ADJUSTMENT {
        return Err(Error::TooLarge(format!(
            "the tools that a plugin adds and hides take at most {LARGEST_ADJUSTMENT} bytes"
        )));
    }
    Ok(())
}
