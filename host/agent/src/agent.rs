//! The agent of one process.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use sideroom_api::capability::Capabilities;
use sideroom_api::{Author, ExternalTools, Mode, Moment, Piece, Plugins, Result, SessionId};
use sideroom_store::Store;
use sideroom_tools::{Report, Scope, Toolbox};

use crate::approvals::Approvals;
use crate::calls::Calls;
use crate::context_edits::ContextEdits;
use crate::folders::Folders;
use crate::history::Histories;
use crate::inbox::Inboxes;
use crate::jobs::JobWatcher;
use crate::models::ModelRouter;
use crate::notices::Notices;
use crate::plugin_data::PluginData;
use crate::session::{LiveSessions, SessionCatalog, SessionLifecycle, Snapshots};
use crate::tools::ToolRunner;
use crate::turn::TurnRunner;

/// How long plugins get to hear of the turns that a shutdown has ended.
const LAST_EVENTS: Duration = Duration::from_secs(2);

/// The objects that a host works with. Their methods need a Tokio runtime.
pub struct Agent {
    pub approvals: Arc<Approvals>,
    pub calls: Arc<Calls>,
    pub catalog: SessionCatalog,
    pub folders: Arc<Folders>,
    pub inboxes: Arc<Inboxes>,
    pub jobs: Arc<JobWatcher>,
    pub lifecycle: Arc<SessionLifecycle>,
    pub models: Arc<ModelRouter>,
    pub notices: Arc<Notices>,
    pub plugin_data: Arc<PluginData>,
    pub snapshots: Snapshots,
    pub tools: Arc<ToolRunner>,
    pub(crate) store: Arc<Store>,
    pub(crate) live: Arc<LiveSessions>,
    pub(crate) histories: Arc<Histories>,
    pub(crate) toolbox: Arc<Toolbox>,
    pub(crate) plugins: Arc<dyn Plugins>,
    pub(crate) external_tools: Arc<dyn ExternalTools>,
    /// The others refer to these two only weakly, so that dropping the agent frees them all.
    pub(crate) _owned: (Arc<Capabilities>, Arc<TurnRunner>),
}

impl Agent {
    /// Which back end confines the commands in a canonical workspace.
    pub async fn confinement(&self, workspace: &Path) -> Report {
        self.toolbox.confinement(Scope::sessionless(Mode::default(), workspace)).await
    }

    /// The names of the variables that commands do not get.
    pub fn withheld_variables(&self) -> &[String] {
        self.toolbox.withheld_variables()
    }

    /// What a session's model would be sent now, as the context hooks leave it.
    pub async fn context_of(&self, id: &SessionId) -> Result<Vec<Piece>> {
        let (call, session) = self.calls.for_session(id, Author::Host)?;
        let history = self.histories.of(&session);
        let (mut edits, logged) = (history.edits.lock().clone(), history.context()?.conversation());
        Ok(ContextEdits::pieces(edits.apply(&*self.plugins, &call, logged).await?.0))
    }

    /// Waits until no turn runs and the plugins have heard of all that happened.
    pub async fn settle(&self) {
        loop {
            self.live.all_idle().await;
            self.finish_edits().await;
            if !self.plugins.settle().await && self.live.running().is_empty() {
                return;
            }
        }
    }

    /// Stops every turn, command and job. Each session can be resumed later.
    pub async fn shut_down(&self) {
        // A turn's last hooks may wait for an instance that is itself waiting for the user.
        let _ = tokio::time::timeout(LAST_EVENTS, self.stop_all()).await;
        self.approvals.close();
        self.stop_all().await;
        // Plugins may start other turns when they hear that those or their sessions have ended.
        if tokio::time::timeout(LAST_EVENTS, self.plugins.settle()).await != Ok(false) {
            self.stop_all().await;
        }
        for id in self.plugins.started_sessions() {
            if let Ok((call, _)) = self.calls.for_session(&id, Author::Host) {
                // No plugin can object to this.
                let _ = self.plugins.on_session(&call, Moment::Ended).await;
                self.stop_all().await;
            }
        }
        self.toolbox.shut_down().await;
        self.external_tools.shut_down().await;
    }

    async fn stop_all(&self) {
        // A message that is on its way in may yet start a turn.
        self.finish_edits().await;
        join_all(self.live.running().iter().map(|id| self.live.stop(id))).await;
    }

    /// Waits for the edits that have been asked for so far.
    async fn finish_edits(&self) {
        let _ = self.store.write(|_| Ok(())).await;
    }
}
