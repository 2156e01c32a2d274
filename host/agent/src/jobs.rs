//! Ends the background jobs that could write to a root which is gone.

use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use sideroom_api::Author;

use crate::LocalAgent;
use crate::tool_call::scope;

/// Roots are a plugin's answer, and another process can change what that rests on.
const CHECK_EVERY: Duration = Duration::from_millis(500);

impl LocalAgent {
    /// Call this after anything that may have changed a session's roots.
    pub async fn recheck_jobs(&self) {
        for id in self.toolbox.sessions_with_jobs() {
            let Ok((call, session)) = self.call_for(&id, Author::Host) else {
                self.toolbox.end_session(&id);
                continue;
            };
            let roots = self.plugins.roots(&call).await.unwrap_or_default();
            self.toolbox.end_jobs_beyond(scope(&session, roots));
        }
    }

    /// Rechecks for as long as there is a job, or a turn that may be about to start one.
    pub(crate) fn watch_jobs(&self) {
        if self.watches_jobs.swap(true, SeqCst) {
            return;
        }
        let agent = self.shared();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(CHECK_EVERY).await;
                agent.recheck_jobs().await;
                agent.watches_jobs.store(false, SeqCst);
                let is_over = agent.slots.running().is_empty()
                    && agent.toolbox.sessions_with_jobs().is_empty();
                if is_over || agent.watches_jobs.swap(true, SeqCst) {
                    return;
                }
            }
        });
    }
}
