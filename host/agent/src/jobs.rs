//! Ends the background jobs and plugins' programs that could do what they no longer may.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use sideroom_api::{Author, Error, Plugins, Root, SessionId};
use sideroom_tools::{Scope, Toolbox};

use crate::calls::Calls;
use crate::session::LiveSessions;

/// How often roots are asked for again. They are a plugin's answer, which another process can change.
const CHECK_EVERY: Duration = Duration::from_millis(500);

pub struct JobWatcher {
    toolbox: Arc<Toolbox>,
    plugins: Arc<dyn Plugins>,
    calls: Arc<Calls>,
    live: Arc<LiveSessions>,
    /// Each session's roots as they were last given. They stand while a plugin fails to answer.
    known_roots: Mutex<HashMap<SessionId, Vec<Root>>>,
    is_watching: AtomicBool,
    refresh_plugins: OnceLock<Box<dyn Fn() + Send + Sync>>,
}

impl JobWatcher {
    pub(crate) fn new(
        toolbox: Arc<Toolbox>,
        plugins: Arc<dyn Plugins>,
        calls: Arc<Calls>,
        live: Arc<LiveSessions>,
    ) -> Self {
        let (known_roots, is_watching, refresh_plugins) = Default::default();
        Self { toolbox, plugins, calls, live, known_roots, is_watching, refresh_plugins }
    }

    /// Has `refresh` called while anything runs, so that a plugin that another process disables loses
    /// its programs even if the user does nothing here.
    pub fn refresh_plugins_by(&self, refresh: impl Fn() + Send + Sync + 'static) {
        self.refresh_plugins.get_or_init(|| Box::new(refresh));
    }

    /// Call this after anything that may have changed a session's mode or roots, or the plugins.
    pub async fn recheck(&self) {
        self.toolbox
            .end_ungranted_programs(|plugin, command| self.plugins.may_run(plugin, command));
        for id in self.toolbox.sessions_with_jobs().into_iter().map(SessionId::from) {
            let (call, session) = match self.calls.for_session(&id, Author::Host) {
                Ok(found) => found,
                Err(Error::NotFound(_)) => {
                    self.toolbox.end_session(&id);
                    continue;
                }
                Err(_) => continue,
            };
            let given = self.plugins.roots(&call).await;
            let mut known = self.known_roots.lock();
            let roots = known.entry(id).or_default();
            if let Ok(given) = given {
                *roots = given;
            }
            self.toolbox.end_jobs_beyond(Scope::of(&session, roots.clone()));
        }
    }

    /// For a job that is about to start with these roots. Rechecks for as long as there is a job, or a
    /// turn that may be about to start one.
    pub(crate) fn watch(self: &Arc<Self>, session: &SessionId, roots: Vec<Root>) {
        self.known_roots.lock().insert(session.clone(), roots);
        if !self.is_watching.swap(true, SeqCst) {
            tokio::spawn(self.clone().keep_rechecking());
        }
    }

    async fn keep_rechecking(self: Arc<Self>) {
        loop {
            tokio::time::sleep(CHECK_EVERY).await;
            self.refresh_plugins.get().inspect(|refresh| refresh());
            self.recheck().await;
            self.is_watching.store(false, SeqCst);
            if self.live.running().is_empty() && self.toolbox.sessions_with_jobs().is_empty() {
                return self.known_roots.lock().clear();
            }
            if self.is_watching.swap(true, SeqCst) {
                return;
            }
        }
    }
}
