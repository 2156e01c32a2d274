//! What a plugin may ask of the journal, and within which roots.

use std::path::Path;
use std::sync::Arc;

use sideroom_api::{
    Approval, Call, Error, Header, Mode, Result, Revert, RevertOptions, RevertPlan, expand_home,
};
use sideroom_journal::{Coverage, SessionJournal};

use crate::LocalAgent;
use crate::folders::normalize;
use crate::tool_call::scope;

/// A session's journal, as one call may use it. Its methods block.
struct Opened {
    journal: SessionJournal,
    coverage: Coverage,
    revert: Revert,
}

impl LocalAgent {
    pub(crate) async fn journal_turns_for(&self, call: &Call) -> Result<Vec<String>> {
        let (agent, session) = (self.shared(), self.calling_session(call)?);
        blocking(move || {
            agent.adopt_snapshots(&session.workspace)?;
            agent.turn_logs.journal.session(agent.journal_owner(&session.id)?).turns()
        })
        .await
    }

    pub(crate) async fn plan_revert_for(
        &self,
        call: &Arc<Call>,
        revert: Revert,
    ) -> Result<Option<RevertPlan>> {
        let Opened { journal, coverage, revert } = self.open_journal(call, revert).await?;
        blocking(move || journal.plan(&revert, &coverage)).await
    }

    pub(crate) async fn journal_diff_for(
        &self,
        call: &Arc<Call>,
        revert: Revert,
    ) -> Result<String> {
        let Opened { journal, coverage, revert } = self.open_journal(call, revert).await?;
        let workspace = self.calling_session(call)?.workspace;
        blocking(move || journal.patch(&revert, &coverage, &workspace)).await
    }

    pub(crate) async fn revert_for(
        &self,
        call: &Arc<Call>,
        revert: Revert,
        options: RevertOptions,
        is_by_user: bool,
    ) -> Result<RevertPlan> {
        let session = self.acting_session(call)?;
        let posture = session.settings.posture;
        // The user's own command is as good as an approval.
        if posture.mode == Mode::ReadOnly && !(is_by_user && posture.approval == Approval::Ask) {
            return Err(Error::Denied("this conversation is read-only".into()));
        }
        let owner = self.journal_owner(&session.id)?;
        let is_running_here = self.slots.running().iter().any(|id| {
            self.log
                .header(id)
                .is_ok_and(|it| it.settings.posture.mode != Mode::ReadOnly || it.id == owner)
                && self.journal_owner(id).is_ok_and(|its| its == owner)
        });
        if is_running_here {
            return Err(Error::Conflict("a turn is running; stop it first".into()));
        }
        // This fails if another process runs one.
        self.claimed(&owner, |_| Ok(()))?;
        let Opened { journal, coverage, revert } = self.open_journal(call, revert).await?;
        blocking(move || journal.revert(&revert, &coverage, options)).await
    }

    async fn open_journal(&self, call: &Arc<Call>, mut revert: Revert) -> Result<Opened> {
        let session = self.calling_session(call)?;
        if let Revert::Undo { path: Some(path), .. } = &mut revert {
            *path = named_by(&session.workspace.join(expand_home(path)))?;
        }
        let coverage = self.toolbox.coverage(scope(&session, self.roots_of(call).await?));
        Ok(Opened {
            journal: self.turn_logs.journal.session(self.journal_owner(&session.id)?),
            coverage,
            revert,
        })
    }

    fn calling_session(&self, call: &Call) -> Result<Header> {
        let sessionless =
            || Error::Invalid("only a call that is made for a session has a journal".into());
        self.log.header(&call.session.as_ref().ok_or_else(sessionless)?.id)
    }
}

/// Canonical but for its last part, since a link is undone as itself.
fn named_by(path: &Path) -> Result<std::path::PathBuf> {
    match path.parent().zip(path.file_name()) {
        Some((folder, name)) => Ok(normalize(folder)?.join(name)),
        None => normalize(path),
    }
}

async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let ended = tokio::task::spawn_blocking(work).await;
    ended
        .unwrap_or_else(|panic| Err(Error::Other(format!("a bug in Sideroom ended this: {panic}"))))
}
