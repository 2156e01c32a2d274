//! What a plugin may ask of the journal, and within which roots.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use async_trait::async_trait;
use sideroom_api::{
    Approval, Call, Error, Header, Mode, Plugins, Result, Revert, RevertOptions, RevertPlan,
    SessionId, capability, expand_home,
};
use sideroom_journal::{Coverage, SessionJournal};
use sideroom_store::Store;
use sideroom_tools::{Scope, Toolbox};

use crate::blocking;
use crate::calls::Calls;
use crate::folders::normalize;
use crate::journal::{CheckpointImport, TurnLogs};
use crate::session::{LiveSessions, SessionEditor};

pub struct PluginJournal {
    pub store: Arc<Store>,
    pub live: Arc<LiveSessions>,
    pub editor: Arc<SessionEditor>,
    pub calls: Arc<Calls>,
    pub plugins: Arc<dyn Plugins>,
    pub toolbox: Arc<Toolbox>,
    pub turn_logs: Arc<TurnLogs>,
    pub checkpoints: Arc<CheckpointImport>,
}

/// A session's journal, as one call may use it. Its methods block.
struct Opened {
    journal: SessionJournal,
    coverage: Coverage,
    revert: Revert,
}

#[async_trait]
impl capability::Journal for PluginJournal {
    async fn turns(&self, call: &Arc<Call>) -> Result<Vec<String>> {
        let session = self.calling_session(call)?;
        self.checkpoints.import(session.workspace).await?;
        let journal = self.turn_logs.journal_of(&session.id)?;
        blocking(move || journal.turns()).await
    }

    async fn plan(&self, call: &Arc<Call>, revert: Revert) -> Result<Option<RevertPlan>> {
        let Opened { journal, coverage, revert } = self.open(call, revert).await?;
        blocking(move || journal.plan(&revert, &coverage)).await
    }

    async fn diff(&self, call: &Arc<Call>, revert: Revert) -> Result<String> {
        let Opened { journal, coverage, revert } = self.open(call, revert).await?;
        let workspace = self.calling_session(call)?.workspace;
        blocking(move || journal.patch(&revert, &coverage, &workspace)).await
    }

    async fn revert(
        &self,
        call: &Arc<Call>,
        revert: Revert,
        options: RevertOptions,
        is_by_user: bool,
    ) -> Result<RevertPlan> {
        let session = self.calls.acting_session(call)?;
        let posture = session.settings.posture;
        // The user's own command is as good as an approval.
        if posture.mode == Mode::ReadOnly && !(is_by_user && posture.approval == Approval::Ask) {
            return Err(Error::Denied("this conversation is read-only".into()));
        }
        let owner = self.turn_logs.owner_of(&session.id)?;
        if self.live.running().iter().any(|id| self.may_write_to_journal(id, &owner)) {
            return Err(Error::Conflict("a turn is running; stop it first".into()));
        }
        // This fails if another process runs one.
        self.editor.edit(&owner, |_| Ok(())).await?;
        let Opened { journal, coverage, revert } = self.open(call, revert).await?;
        blocking(move || journal.revert(&revert, &coverage, options)).await
    }
}

impl PluginJournal {
    async fn open(&self, call: &Arc<Call>, mut revert: Revert) -> Result<Opened> {
        let session = self.calling_session(call)?;
        if let Revert::Undo { path: Some(path), .. } = &mut revert {
            *path = named_by(&session.workspace.join(expand_home(path)))?;
        }
        let roots = self.plugins.roots(call).await.map_err(Error::Denied)?;
        let coverage = self.toolbox.coverage(Scope::of(&session, roots));
        Ok(Opened { journal: self.turn_logs.journal_of(&session.id)?, coverage, revert })
    }

    fn may_write_to_journal(&self, running: &SessionId, owner: &SessionId) -> bool {
        let may_write = |it: Header| it.settings.posture.mode != Mode::ReadOnly || it.id == *owner;
        self.store.header(running).is_ok_and(may_write)
            && self.turn_logs.owner_of(running).is_ok_and(|its| its == *owner)
    }

    fn calling_session(&self, call: &Call) -> Result<Header> {
        let sessionless =
            || Error::Invalid("only a call that is made for a session has a journal".into());
        self.store.header(&call.session.as_ref().ok_or_else(sessionless)?.id)
    }
}

/// Makes a path canonical but for its last part, since a link is undone as itself.
fn named_by(path: &Path) -> Result<PathBuf> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(normalize(folder)?.join(name)),
        None => normalize(path),
    }
}
