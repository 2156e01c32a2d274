//! What a call may touch: the plugin's permissions, bounded by the calling session.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sideroom_api::{Error, Header, Result, SessionId};

use super::State;
use crate::Permission;

impl State {
    pub(super) fn require(&self, permission: Permission) -> Result<()> {
        if self.manifest().grants(permission) {
            return Ok(());
        }
        Err(self.ungranted(
            permission.in_plain_words(),
            &format!("\"{}\" under `permissions`", permission.name()),
        ))
    }

    pub(super) fn ungranted(&self, action: &str, needed: &str) -> Error {
        let name = self.plugin().name();
        let place = if self.script.is_some() { "plugin.toml or manifest()" } else { "plugin.toml" };
        Error::Denied(format!(
            "the plugin {name} may not {action}; it needs {needed} in its {place}"
        ))
    }

    pub(super) fn calling_session(&self) -> Option<&Arc<Header>> {
        self.call.as_ref()?.session.as_ref()
    }

    /// The calling session as it is now, for a plugin that has this permission.
    pub(super) fn current_session(&self, permission: Permission) -> Result<Header> {
        self.require(permission)?;
        let sessionless =
            || Error::NotFound("there is no such session, or this call is made for none".into());
        self.agent()?.sessions()?.header(&self.calling_session().ok_or_else(sessionless)?.id)
    }

    pub(super) fn owns(&self, session: &Header) -> bool {
        session.owner.as_ref() == Some(self.plugin())
    }

    /// The calling session needs no permission here.
    pub(super) fn reach_session(&self, id: &SessionId) -> Result<Header> {
        if self.calling_session().is_some_and(|calling| calling.id == *id) {
            return self.agent()?.sessions()?.header(id);
        }
        self.require(Permission::Sessions)?;
        let session = self.agent()?.sessions()?.header(id)?;
        if !self.owns(&session) {
            self.require(Permission::AllSessions)?;
        }
        Ok(session)
    }

    /// The calling session's workspace needs no permission.
    pub(super) fn reach_workspace(&self, path: &str) -> Result<PathBuf> {
        let own = self.calling_session().map(|session| session.workspace.as_path());
        if own == Some(Path::new(path)) {
            return Ok(path.into());
        }
        let folder = self.agent()?.folders()?.normalize(Path::new(path));
        if own.is_none() || folder.as_deref().ok() != own {
            self.require(Permission::Workspaces)?;
        }
        folder
    }

    /// Keeps a narrow session from acting through a wider one.
    pub(super) fn check_may_change(&self, target: &Header) -> Result<()> {
        let calling = self.calling_session().map(|session| session.settings.posture);
        if calling.is_some_and(|calling| !target.settings.posture.is_within(calling)) {
            return Err(Error::Denied(
                "a call cannot change a session that may do more than the calling one".into(),
            ));
        }
        if target.ephemeral { Ok(()) } else { self.check_may_persist() }
    }

    pub(super) fn check_may_persist(&self) -> Result<()> {
        match self.call()?.ephemeral_session() {
            Some(_) => Err(Error::Denied(
                "a call made for an ephemeral session can change nothing that is stored".into(),
            )),
            None => Ok(()),
        }
    }
}
