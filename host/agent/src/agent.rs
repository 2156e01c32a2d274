//! The agent of one process. Its methods are spread over the modules that own their subjects.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Weak};
use std::time::Duration;

use sideroom_api::{Author, Call, Error, ExternalTools, Header, Limits, Mode, Plugins, Result};
use sideroom_journal::Journal;
use sideroom_models::Models;
use sideroom_tools::{Backend, ConfinementOptions, Report, Scope, Toolbox};

use crate::Observer;
use crate::approvals::Approvals;
use crate::history::Histories;
use crate::journal::TurnLogs;
use crate::live::Slots;
use crate::log::Log;
use crate::schemas::Schemas;

const LAST_EVENTS: Duration = Duration::from_secs(2);

pub struct Setup {
    /// Holds the database and the sessions' locks. No tool may touch it.
    pub home: PathBuf,
    pub limits: Limits,
    pub models: Models,
    /// None picks the best that works.
    pub confinement: Option<Backend>,
    pub plugins: Arc<dyn Plugins>,
    pub external_tools: Option<Arc<dyn ExternalTools>>,
    pub observer: Arc<dyn Observer>,
    /// Whether someone can answer an approval. If not, the answer is no.
    pub can_ask: bool,
    /// For calls that no client has made.
    pub locale: Arc<str>,
}

/// Its methods need a Tokio runtime.
pub struct LocalAgent {
    pub(crate) me: Weak<Self>,
    pub(crate) home: PathBuf,
    pub(crate) limits: Limits,
    pub(crate) models: Models,
    pub(crate) plugins: Arc<dyn Plugins>,
    pub(crate) external_tools: Option<Arc<dyn ExternalTools>>,
    pub(crate) observer: Arc<dyn Observer>,
    pub(crate) log: Log,
    pub(crate) slots: Slots,
    pub(crate) histories: Histories,
    pub(crate) toolbox: Toolbox,
    pub(crate) turn_logs: TurnLogs,
    pub(crate) schemas: Schemas,
    pub(crate) approvals: Approvals,
    pub(crate) watches_jobs: AtomicBool,
    locale: Arc<str>,
}

impl LocalAgent {
    pub fn open(setup: Setup) -> Result<Arc<Self>> {
        let Setup {
            home,
            limits,
            models,
            confinement,
            plugins,
            external_tools,
            observer,
            can_ask,
            locale,
        } = setup;
        let locks = home.join("locks");
        DirBuilder::new().recursive(true).mode(0o700).create(&locks).map_err(|error| {
            Error::Other(format!(
                "cannot use {} ({error}); set SIDEROOM_HOME to a folder that you can write to",
                home.display()
            ))
        })?;
        let log = Log::open(&home.join("sideroom.db"), limits)?;
        let options = ConfinementOptions { secret_env: models.secret_env(), backend: confinement };
        Ok(Arc::new_cyclic(|me| Self {
            me: me.clone(),
            limits,
            models,
            plugins,
            external_tools,
            observer,
            log,
            slots: Slots::new(locks),
            histories: Histories::default(),
            toolbox: Toolbox::new(&home, limits, options)
                .with_ephemeral_sessions(crate::log::is_ephemeral),
            turn_logs: TurnLogs::new(Journal::new(home.join("journal"), &limits)),
            schemas: Schemas::default(),
            approvals: Approvals::new(can_ask),
            watches_jobs: AtomicBool::new(false),
            locale,
            home,
        }))
    }

    /// The circumstances for a call into a plugin.
    pub fn call(&self, session: Option<Header>, caller: Author) -> Call {
        let (agent, locale) = (self.shared(), self.locale.clone());
        Call { agent, session: session.map(Arc::new), locale, caller, depth: 0 }
    }

    pub fn models(&self) -> &Models {
        &self.models
    }

    /// Which back end confines the commands in a canonical workspace.
    pub async fn confinement(&self, workspace: &Path) -> Report {
        let scope = Scope { session: "", mode: Mode::default(), workspace, roots: Vec::new() };
        self.toolbox.confinement(scope).await
    }

    /// Waits until no turn runs and the plugins have heard of all that happened.
    pub async fn settle(&self) {
        loop {
            self.slots.all_idle().await;
            if !self.plugins.settle().await && self.slots.running().is_empty() {
                return;
            }
        }
    }

    /// Stops every turn and holds its queue.
    pub async fn stop_all(&self) {
        let stopping: Vec<_> =
            self.slots.running().iter().map(|id| self.request_stop(id)).collect();
        for stopped in stopping.into_iter().flatten() {
            stopped.cancelled().await;
        }
    }

    /// Stops every turn, command and job. Each session can be resumed later.
    pub async fn shut_down(&self) {
        self.stop_all().await;
        // Plugins get a moment to hear that those turns have ended, and may start others meanwhile.
        if tokio::time::timeout(LAST_EVENTS, self.plugins.settle()).await != Ok(false) {
            self.stop_all().await;
        }
        self.toolbox.shut_down().await;
        if let Some(external) = &self.external_tools {
            external.shut_down().await;
        }
    }

    pub(crate) fn shared(&self) -> Arc<Self> {
        self.me.upgrade().expect("it is only ever handed out in an Arc")
    }

    /// With the session as it is now, so that a change of its settings holds from the next call.
    pub(crate) fn call_for(
        &self,
        session: &str,
        caller: Author,
    ) -> Result<(Arc<Call>, Arc<Header>)> {
        let header = Arc::new(self.log.header(session)?);
        let call = Call { session: Some(header.clone()), ..self.call(None, caller) };
        Ok((Arc::new(call), header))
    }
}
