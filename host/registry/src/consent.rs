//! Takes the user's answer to a consent. A consent covers what it showed, and is answered only by its id.

use std::sync::Arc;

use sideroom_api::{Error, Result};
use sideroom_protocol::Consent;

use crate::candidate::unloadable;
use crate::installer::Installer;
use crate::launched::LaunchedPlugins;
use crate::pending::{Held, PendingConsents};
use crate::workspace::WorkspacePlugins;

pub struct Consents {
    pub(crate) pending: Arc<PendingConsents>,
    pub(crate) workspace: Arc<WorkspacePlugins>,
    pub(crate) launched: Arc<LaunchedPlugins>,
    pub(crate) installer: Arc<Installer>,
}

impl Consents {
    pub fn list(&self) -> Vec<Consent> {
        let found = self.workspace.unallowed().into_iter().filter(|it| !it.is_declined);
        self.pending.list().into_iter().chain(found.map(|it| it.consent)).collect()
    }

    /// Returns once an allowed plugin is live.
    pub async fn answer(&self, id: &str, allow: bool) -> Result<()> {
        let _in_order = self.pending.in_order.lock().await;
        let outcome = match self.pending.take(id) {
            Some(_) if !allow => Ok(()),
            Some(Held::Reload(source, package)) => {
                self.launched.swap_in(&source, *package).await.map_err(unloadable)
            }
            Some(Held::Install(candidate)) => self.installer.commit(*candidate).await.map(drop),
            None => self.answer_for_workspace(id, allow).await,
        };
        self.pending.news.lists_changed();
        outcome
    }

    async fn answer_for_workspace(&self, id: &str, allow: bool) -> Result<()> {
        let gone = || {
            Error::NotFound(format!(
                "no consent {id} is waiting; it was answered, or the plugin has changed"
            ))
        };
        let found = self.workspace.unallowed().into_iter().find(|it| it.consent.id == id);
        let found = found.ok_or_else(gone)?;
        if !allow {
            self.workspace.set_declined(&found.file, true);
            return Ok(());
        }
        self.installer.commit(self.workspace.read_as_shown(&found)?).await.map(drop)
    }
}
