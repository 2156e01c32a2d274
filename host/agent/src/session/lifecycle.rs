//! Makes, changes and deletes sessions.

use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Author, Error, Header, News, Result, SessionId, SessionSettings, Waiting};
use sideroom_protocol::SettingsChange;
use sideroom_store::{Batch, Durability, Entry, Store, Writer};
use sideroom_tools::Toolbox;

use super::{LiveSessions, SessionEditor};
use crate::approvals::Approvals;
use crate::folders::Folders;
use crate::journal::{CheckpointImport, TurnLogs};
use crate::models::{ModelRouter, check_effort};

pub struct SessionLifecycle {
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
    pub(crate) editor: Arc<SessionEditor>,
    pub(crate) folders: Arc<Folders>,
    pub(crate) models: Arc<ModelRouter>,
    pub(crate) approvals: Arc<Approvals>,
    pub(crate) toolbox: Arc<Toolbox>,
    pub(crate) turn_logs: Arc<TurnLogs>,
    pub(crate) checkpoints: Arc<CheckpointImport>,
}

impl SessionLifecycle {
    /// `workspace` is absolute, or starts with `~`.
    pub async fn create(&self, workspace: &Path, settings: SessionSettings) -> Result<Header> {
        let header = Header::new(SessionId::random(), self.folders.existing(workspace)?, settings);
        self.models.check(&header.settings.model)?;
        check_effort(header.settings.effort.as_deref())?;
        let entries = Batch::of(Author::User, Entry::Settings(header.settings.clone()));
        let announcer = self.editor.announcer.clone();
        let create = self.store.write(move |writer| {
            let header = writer.create(header, None, entries.numbered_after(0))?;
            announcer.header(&header.id, false);
            Ok(header)
        });
        create.await
    }

    /// The change holds from the session's next request or tool call.
    pub async fn change(
        &self,
        id: &SessionId,
        change: SettingsChange,
        author: Author,
    ) -> Result<Header> {
        change.model.iter().try_for_each(|model| self.models.check(model))?;
        check_effort(change.effort.as_deref().filter(|effort| !effort.is_empty()))?;
        let SettingsChange { title, model, effort, mode } = change;
        let revise = move |settings: &mut SessionSettings| {
            settings.model = model.unwrap_or(std::mem::take(&mut settings.model));
            settings.effort = effort.or(settings.effort.take()).filter(|it| !it.is_empty());
            if let Some(mode) = mode {
                settings.posture.mode = mode;
                settings.release();
            }
            Ok(())
        };
        let changed = self.revise(id, author, title, revise).await?;
        // A fork's header narrows with its parent's. One that is at work stays so if that widens again.
        for running in self.live.running().into_iter().filter(|_| mode.is_some()) {
            if self.store.header(&running).is_ok_and(|header| header.owner.is_some()) {
                // It may have been closed just now.
                let _ = self.revise(&running, Author::Host, None, |_| Ok(())).await;
            }
        }
        Ok(changed)
    }

    /// Erases a session and its ephemeral forks, and returns the messages that were never delivered.
    /// Its durable forks keep what they refer to.
    pub async fn delete(self: &Arc<Self>, id: &SessionId) -> Result<Vec<Waiting>> {
        // Its files may still lie among a whole workspace's.
        self.checkpoints.import(self.store.header(id)?.workspace).await?;
        let (lifecycle, id) = (self.clone(), id.clone());
        self.store.write(move |writer| lifecycle.erase(writer, &id)).await
    }

    fn erase(&self, writer: &Writer, id: &SessionId) -> Result<Vec<Waiting>> {
        let edit = self.editor.open(writer, id)?;
        edit.check_open()?;
        // First, since nothing would lead to what a kill between the two had left of it.
        self.turn_logs.journal.session(id.as_str()).erase()?;
        writer.erase_session(id)?;
        self.editor.locks.remove(id);
        let undelivered = edit.with_lease(|lease| {
            lease.is_closed = true;
            lease.turn.iter().for_each(|turn| turn.stop.cancel());
            let undelivered = lease.inbox.undelivered();
            edit.announcer().closing(lease, undelivered.clone());
            undelivered
        });
        drop(edit);
        self.approvals.withdraw_all(id);
        self.editor.histories.forget(id);
        self.toolbox.end_session(id);
        for child in writer.ephemeral_children(id)? {
            match self.erase(writer, &child.id) {
                Ok(_) | Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(undelivered)
    }

    /// Stores a new title and what `change` makes of the settings, and announces both.
    pub(crate) async fn revise(
        &self,
        id: &SessionId,
        author: Author,
        title: Option<String>,
        change: impl FnOnce(&mut SessionSettings) -> Result<()> + Send + 'static,
    ) -> Result<Header> {
        let edit = self.editor.edit(id, move |edit| {
            let (store, id) = (edit.writer, &edit.header.id);
            let (before, stored) = (store.header(id)?, store.as_stored(id)?.settings);
            let settings = revised(&before, &stored, change)?;
            title.iter().try_for_each(|title| store.rename(id, title))?;
            if settings != stored {
                edit.append(Batch::of(author, Entry::Settings(settings)), Durability::Synced)?;
            }
            edit.with_lease(|lease| edit.announcer().header(id, lease.turn.is_some()));
            let after = store.header(id)?;
            news_of(&before, &after).for_each(|news| edit.announcer().news(id, news));
            Ok(after)
        });
        edit.await
    }
}

fn revised(
    session: &Header,
    stored: &SessionSettings,
    change: impl FnOnce(&mut SessionSettings) -> Result<()>,
) -> Result<SessionSettings> {
    let mut settings = session.settings.clone();
    if stored.holder().is_some() {
        // The mode that is stored is the one to go back to.
        settings.posture.mode = stored.posture.mode;
    }
    let old_posture = settings.posture;
    change(&mut settings)?;
    if session.owner.is_some() && !settings.posture.is_within(old_posture) {
        return Err(Error::Denied(format!(
            "session {} is a fork that stays {}; promote it to get a session that can do more",
            session.id,
            old_posture.mode.name()
        )));
    }
    Ok(settings)
}

fn news_of(before: &Header, after: &Header) -> impl Iterator<Item = News> {
    let (model, effort) = (after.settings.model.clone(), after.settings.effort.clone());
    let has_new_model = model != before.settings.model || effort != before.settings.effort;
    let title = after.title.clone();
    let renamed = (title != before.title).then_some(News::TitleChanged { title });
    has_new_model.then_some(News::ModelChanged { model, effort }).into_iter().chain(renamed)
}
