//! Background jobs: `job_output` and `job_kill`.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use sideroom_confine::Access;
use tokio::sync::SetOnce;
use tokio_util::sync::CancellationToken;

use super::Gate;
use super::watch::Outcome;
use crate::arguments::JobOutput;
use crate::output::{Outputs, push_note};

const MOST_RUNNING_PER_SESSION: usize = 64;

pub struct Jobs {
    outputs: Arc<Outputs>,
    by_session: Mutex<HashMap<String, Vec<Arc<Job>>>>,
}

pub struct Job {
    /// Also the id of its output.
    pub id: String,
    pub gate: Gate,
    pub stop: CancellationToken,
    outcome: SetOnce<Outcome>,
    /// Why we ended it, where the model did not ask for that.
    ended_because: SetOnce<&'static str>,
}

impl Job {
    pub fn finish(&self, mut outcome: Outcome) {
        outcome.notes.extend(self.ended_because.get().map(ToString::to_string));
        let _ = self.outcome.set(outcome);
    }

    fn is_running(&self) -> bool {
        !self.outcome.initialized()
    }

    fn state(&self) -> String {
        let mut text = String::new();
        match self.outcome.get() {
            None => {
                push_note(&mut text, format_args!("{} is running", self.id));
                self.gate.notes(false).iter().for_each(|note| push_note(&mut text, note));
            }
            Some(outcome) => {
                push_note(&mut text, format_args!("{} has ended. {}", self.id, outcome.summary));
                outcome.notes.iter().for_each(|note| push_note(&mut text, note));
            }
        }
        text
    }
}

impl Jobs {
    pub fn new(outputs: Arc<Outputs>) -> Self {
        Self { outputs, by_session: Mutex::default() }
    }

    pub fn require_room(&self, session: &str) -> Result<(), String> {
        if self.running_in(session).len() < MOST_RUNNING_PER_SESSION {
            return Ok(());
        }
        Err(format!(
            "The job was not started: a session can run {MOST_RUNNING_PER_SESSION} at once. End \
             one with job_kill."
        ))
    }

    /// Each port that one of the session's running jobs serves, with that job's id.
    pub fn ports(&self, session: &str) -> BTreeMap<u16, String> {
        let running = self.running_in(session);
        running
            .iter()
            .flat_map(|job| job.gate.plan.ports.iter().map(|&port| (port, job.id.clone())))
            .collect()
    }

    pub fn add(&self, session: &str, gate: Gate, stop: CancellationToken) -> Arc<Job> {
        let id = self.outputs.keep(session, "job", self.outputs.buffer());
        let job = Arc::new(Job {
            id,
            gate,
            stop,
            outcome: SetOnce::new(),
            ended_because: SetOnce::new(),
        });
        self.by_session.lock().entry(session.to_owned()).or_default().push(job.clone());
        job
    }

    pub async fn output(
        &self,
        session: &str,
        JobOutput { id, offset, wait }: JobOutput,
        stop: &CancellationToken,
    ) -> Result<String, String> {
        let Some(job) = self.find(session, &id) else {
            return self.outputs.page(session, &id, offset);
        };
        if let Some(seconds) = wait {
            let wait = Duration::try_from_secs_f64(seconds).unwrap_or(Duration::MAX);
            stop.run_until_cancelled(tokio::time::timeout(wait, job.outcome.wait())).await;
        }
        // The state is taken first, so that "ended" always comes with the last of the output.
        let state = job.state();
        Ok(format!("{state}\n{}", self.outputs.page(session, &id, offset)?))
    }

    /// Returns once the job's whole tree is gone.
    pub async fn kill(&self, session: &str, id: &str) -> Result<String, String> {
        let Some(job) = self.find(session, id) else {
            let running: Vec<_> =
                self.running_in(session).iter().map(|job| job.id.clone()).collect();
            let running = if running.is_empty() { "none".into() } else { running.join(", ") };
            return Err(format!("This session has no job {id:?}. Running jobs: {running}."));
        };
        job.stop.cancel();
        job.outcome.wait().await;
        Ok(job.state())
    }

    pub fn busy_sessions(&self) -> Vec<String> {
        let by_session = self.by_session.lock();
        let busy = by_session.iter().filter(|(_, jobs)| jobs.iter().any(|job| job.is_running()));
        busy.map(|(session, _)| session.clone()).collect()
    }

    pub fn end_beyond(&self, session: &str, now: &Access) {
        for job in self.running_in(session).iter().filter(|job| job.gate.plan.writes_beyond(now)) {
            let _ = job.ended_because.set("It could write to a folder that is no longer writable");
            job.stop.cancel();
        }
    }

    pub fn end_session(&self, session: &str) {
        for job in self.by_session.lock().remove(session).unwrap_or_default() {
            job.stop.cancel();
        }
    }

    fn find(&self, session: &str, id: &str) -> Option<Arc<Job>> {
        self.by_session.lock().get(session)?.iter().find(|job| job.id == id).cloned()
    }

    fn running_in(&self, session: &str) -> Vec<Arc<Job>> {
        let by_session = self.by_session.lock();
        by_session
            .get(session)
            .into_iter()
            .flatten()
            .filter(|job| job.is_running())
            .cloned()
            .collect()
    }
}

/// Nothing runs on unwatched.
impl Drop for Jobs {
    fn drop(&mut self) {
        self.by_session.get_mut().values().flatten().for_each(|job| job.stop.cancel());
    }
}
