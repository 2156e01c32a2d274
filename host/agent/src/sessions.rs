//! Making, finding, changing and deleting sessions.

use std::path::Path;

use serde::{Deserialize, Serialize};
use sideroom_api::{Author, Error, Header, Mode, Result, Settings, Waiting};
use utoipa::ToSchema;

use crate::log::{Batch, Durability, Entry, new_session_id, title_from};
use crate::{ExportedEntry, LocalAgent, SessionFilter, SessionSummary};

/// What is left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SettingsChange {
    pub title: Option<String>,
    pub model: Option<String>,
    /// An empty one leaves the effort to the provider.
    pub effort: Option<String>,
    /// That of a plugin's fork can only be narrowed.
    pub mode: Option<Mode>,
}

/// A session's whole log, with what it inherits.
#[derive(Serialize, ToSchema)]
pub struct Export {
    pub session: SessionSummary,
    pub entries: Vec<ExportedEntry>,
}

impl LocalAgent {
    /// `workspace` is absolute, or starts with `~`.
    pub fn create_session(&self, workspace: &Path, settings: Settings) -> Result<Header> {
        let header = new_header(self.existing_folder(workspace)?, settings, false);
        self.check_model(&header.settings.model)?;
        check_effort_of(&header.settings)?;
        let entries = Batch::of(Author::User, Entry::Settings(header.settings.clone()));
        let header = self.log.create(header, None, &entries.numbered_after(0))?;
        self.announce_header(&header.id, false);
        Ok(header)
    }

    /// Last active first.
    pub fn sessions(&self, filter: &SessionFilter) -> Result<Vec<SessionSummary>> {
        Ok(self.log.sessions(filter)?.iter().map(|header| self.summary(header)).collect())
    }

    pub fn summary(&self, session: &Header) -> SessionSummary {
        SessionSummary::new(session, self.slots.is_running(&session.id))
    }

    /// Holds from the session's next request or tool call.
    pub fn change_settings(
        &self,
        id: &str,
        change: SettingsChange,
        author: Author,
    ) -> Result<Header> {
        let has_new_mode = change.mode.is_some();
        let changed = self.store_settings(id, change, author)?;
        // A fork's header narrows with its parent's. One that is at work stays so if that widens again.
        for running in self.slots.running().iter().filter(|_| has_new_mode) {
            if self.log.header(running).is_ok_and(|header| header.owner.is_some()) {
                // It may have been closed just now.
                let _ = self.store_settings(running, SettingsChange::default(), Author::Host);
            }
        }
        Ok(changed)
    }

    fn store_settings(&self, id: &str, change: SettingsChange, author: Author) -> Result<Header> {
        self.claimed(id, |claim| {
            let old = self.log.header(id)?;
            let mut settings = old.settings.clone();
            if let Some(model) = change.model {
                self.check_model(&model)?;
                settings.model = model;
            }
            if let Some(effort) = change.effort {
                settings.effort = Some(effort).filter(|effort| !effort.is_empty());
                check_effort_of(&settings)?;
            }
            settings.posture.mode = change.mode.unwrap_or(settings.posture.mode);
            if old.owner.is_some() && !settings.posture.is_within(old.settings.posture) {
                return Err(Error::Denied(format!(
                    "session {id} is a fork that stays {}; promote it to get a session that can do more",
                    old.settings.posture.mode.name()
                )));
            }
            if let Some(title) = change.title {
                self.log.rename(id, &title_from(&title))?;
            }
            if settings != self.log.as_stored(id)?.settings {
                self.record(claim, Batch::of(author, Entry::Settings(settings)), Durability::Synced)?;
            }
            self.announce_header(id, claim.turn.is_some());
            self.log.header(id)
        })
    }

    pub fn export(&self, session: &Header) -> Result<Export> {
        Ok(Export { session: self.summary(session), entries: self.log.export(&session.id)? })
    }

    /// Whether anything was said in it or forked from it.
    pub fn is_used(&self, session: &Header) -> Result<bool> {
        let forks = SessionFilter {
            workspace: Some(session.workspace.clone()),
            text: None,
            with_forks: true,
        };
        Ok(self.log.tip(&session.id)?.0 > session.cut + 1
            || self
                .log
                .sessions(&forks)?
                .iter()
                .any(|other| other.parent.as_ref() == Some(&session.id)))
    }

    /// Its ephemeral forks go with it. Its durable ones keep what they refer to.
    pub(crate) fn delete_session(&self, id: &str) -> Result<Vec<Waiting>> {
        // Its files may still lie among a whole workspace's.
        self.adopt_snapshots(&self.log.header(id)?.workspace)?;
        let undelivered = self.claimed(id, |claim| {
            // First, since nothing would lead to what a kill between the two had left of it.
            self.turn_logs.journal.session(id).erase()?;
            self.log.erase(id)?;
            self.slots.remove_lock(&claim.header);
            claim.is_closed = true;
            claim.turn.iter().for_each(|turn| turn.stop.cancel());
            let undelivered = claim.inbox.undelivered();
            self.announce_closing(claim, undelivered.clone());
            Ok(undelivered)
        })?;
        self.withdraw_approvals(id);
        self.histories.forget(id);
        self.toolbox.end_session(id);
        for child in self.log.ephemeral_children(id)? {
            match self.delete_session(&child.id) {
                Ok(_) | Err(Error::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(undelivered)
    }
}

pub fn new_header(workspace: std::path::PathBuf, settings: Settings, ephemeral: bool) -> Header {
    Header { ephemeral, ..Header::new(new_session_id(ephemeral), workspace, settings) }
}

fn check_effort_of(settings: &Settings) -> Result<()> {
    let checked = settings.effort.as_deref().map_or(Ok(()), sideroom_models::check_effort);
    checked.map_err(|error| Error::Invalid(error.to_string()))
}
