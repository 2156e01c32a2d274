//! Makes, changes and deletes sessions.

use std::path::Path;
use std::sync::Arc;

use sideroom_api::{Author, Error, Header, Result, SessionId, SessionSettings, Waiting};
use sideroom_protocol::SettingsChange;
use sideroom_store::{Batch, Durability, Entry, Store, Writer};
use sideroom_tools::Toolbox;

use super::{LiveSessions, SessionEditor};
use crate::approvals::Approvals;
use crate::folders::Folders;
use crate::journal::{CheckpointImport, TurnLogs};
use crate::models::ModelRouter;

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
        let has_new_mode = change.mode.is_some();
        let changed = self.store_change(id, change, author).await?;
        // A fork's header narrows with its parent's. One that is at work stays so if that widens again.
        for running in self.live.running().into_iter().filter(|_| has_new_mode) {
            if self.store.header(&running).is_ok_and(|header| header.owner.is_some()) {
                // It may have been closed just now.
                let _ = self.store_change(&running, SettingsChange::default(), Author::Host).await;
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

    async fn store_change(
        &self,
        id: &SessionId,
        change: SettingsChange,
        author: Author,
    ) -> Result<Header> {
        let edit = self.editor.edit(id, move |edit| {
            let (store, id) = (edit.writer, &edit.header.id);
            let settings = changed_settings(store.header(id)?, &change)?;
            change.title.iter().try_for_each(|title| store.rename(id, title))?;
            if settings != store.as_stored(id)?.settings {
                edit.append(Batch::of(author, Entry::Settings(settings)), Durability::Synced)?;
            }
            edit.with_lease(|lease| edit.announcer().header(id, lease.turn.is_some()));
            store.header(id)
        });
        edit.await
    }
}

fn changed_settings(session: Header, change: &SettingsChange) -> Result<SessionSettings> {
    let (mut settings, old_posture) = (session.settings.clone(), session.settings.posture);
    settings.model = change.model.clone().unwrap_or(settings.model);
    settings.effort = change.effort.clone().or(settings.effort).filter(|it| !it.is_empty());
    settings.posture.mode = change.mode.unwrap_or(old_posture.mode);
    if session.owner.is_some() && !settings.posture.is_within(old_posture) {
        return Err(Error::Denied(format!(
            "session {} is a fork that stays {}; promote it to get a session that can do more",
            session.id,
            old_posture.mode.name()
        )));
    }
    Ok(settings)
}

fn check_effort(effort: Option<&str>) -> Result<()> {
    let checked = effort.map_or(Ok(()), sideroom_models::check_effort);
    checked.map_err(|error| Error::Invalid(error.to_string()))
}
