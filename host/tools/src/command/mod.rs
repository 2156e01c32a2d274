//! `bash`, and the jobs that it starts.

mod decoder;
mod gap;
mod gate;
mod held;
mod jobs;
mod line;
mod plan;
mod program;
mod servers;
mod shells;
mod stopped;
mod watch;

use std::sync::Arc;

use sideroom_api::{Mode, ToolOutput};
use sideroom_confine::{Confiner, Ports, Process, Shell};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

pub use self::decoder::Decoder;
pub use self::gap::forbid_gap;
use self::gate::Gate;
use self::held::HeldPrograms;
pub use self::held::Key as HeldKey;
use self::jobs::Jobs;
pub use self::line::PlainLine;
pub use self::plan::{DEFAULT_TIMEOUT, Plan};
pub use self::program::{Launch, check_arguments, not_started, status};
use self::servers::{Serving, SessionServers};
use self::shells::Shells;
use self::watch::watch;
use crate::mask::Mask;
use crate::output::Outputs;
use crate::{Ran, own_servers};

/// Of a flood, only the start is worth watching as it comes.
const MOST_BYTES_STREAMED: usize = 1024 * 1024;

pub struct Commands {
    pub confiner: Confiner,
    pub jobs: Jobs,
    pub held: HeldPrograms,
    pub shells: Shells,
    servers: Arc<SessionServers>,
    mask: Arc<Mask>,
    outputs: Arc<Outputs>,
    running: TaskTracker,
    closing: CancellationToken,
}

impl Commands {
    pub fn new(confiner: Confiner, mask: Arc<Mask>, outputs: Arc<Outputs>) -> Self {
        Self {
            shells: Shells::new(confiner.clone()),
            confiner,
            jobs: Jobs::new(outputs.clone()),
            held: HeldPrograms::default(),
            servers: Arc::default(),
            mask,
            outputs,
            running: TaskTracker::new(),
            closing: CancellationToken::new(),
        }
    }

    pub async fn run_to_end(
        &self,
        session: &str,
        plan: Plan,
        stop: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Ran, String> {
        let _running = self.running.token();
        let shell = self.shells.for_commands(session);
        let (process, _serving) = self.spawn(session, &shell, &plan).await?;
        let gate = Gate::new(plan, session, self.servers.clone());
        let stopped = async {
            tokio::select! {
                () = stop.cancelled() => {}
                () = self.closing.cancelled() => {}
            }
        };
        let mut buffer = self.outputs.buffer();
        let outcome = watch(process, &gate, &self.mask, stopped, |text| {
            if buffer.total() < MOST_BYTES_STREAMED {
                on_output(text);
            }
            buffer.push(text);
        })
        .await;

        if outcome.failed {
            buffer.push_note(&outcome.summary);
        } else if buffer.total() == 0 {
            buffer.push_note("No output");
        }
        outcome.notes.iter().for_each(|note| buffer.push_note(note));
        let output = ToolOutput {
            is_error: outcome.failed,
            ..ToolOutput::success(self.outputs.show(session, buffer))
        };
        Ok(Ran { diffs: outcome.diffs, ..output.into() })
    }

    pub async fn start_job(&self, session: &str, plan: Plan) -> Result<String, String> {
        let _running = self.running.token();
        self.jobs.require_room(session)?;
        // A job outlives the turn, and so the turn's shell.
        let shell = self.confiner.shell();
        let (process, serving) = self.spawn(session, &shell, &plan).await?;
        let (outputs, mask) = (self.outputs.clone(), self.mask.clone());
        let gate = Gate::new(plan, session, self.servers.clone());
        let job = self.jobs.add(session, gate, self.closing.child_token());
        let id = &job.id;
        let mut started = format!(
            r#"Started {id}. Call job_output {{"id": "{id}"}} for its output, job_kill to end it."#
        );
        if !job.gate.plan.ports.is_empty() {
            started +=
                &format!(" Once it listens, it can be reached at {}.", job.gate.plan.addresses());
        }
        self.running.spawn(async move {
            let _kept = (shell, serving);
            let keep = |text: &str| outputs.append(&job.id, text);
            let outcome = watch(process, &job.gate, &mask, job.stop.cancelled(), keep).await;
            job.finish(outcome);
        });
        Ok(started)
    }

    pub async fn shut_down(&self) {
        self.closing.cancel();
        self.running.close();
        self.running.wait().await;
        self.shells.clear();
    }

    async fn spawn(
        &self,
        session: &str,
        shell: &Shell,
        plan: &Plan,
    ) -> Result<(Process, Arc<Serving>), String> {
        if self.closing.is_cancelled() {
            return Err("The command was not run: Sideroom is shutting down.".into());
        }
        let others = self.jobs.ports(session);
        if let Some((port, job)) = plan.ports.iter().find_map(|port| others.get_key_value(port)) {
            return Err(format!(
                "The job was not started: {job} serves port {port}. End it with job_kill, or choose another port."
            ));
        }
        let mut ports = Ports { served: plan.ports.clone(), ..Ports::default() };
        if plan.access.mode() == Mode::FullAccess {
            ports.barred = own_servers::ports(plan.access.protected().home());
        } else if !cfg!(target_os = "linux") {
            ports.reachable = others.into_keys().collect();
        }
        let access = plan.access.clone().with_ports(ports);
        let spawned = shell.spawn(&access, plan.command.clone()).await;
        let process =
            spawned.map_err(|error| format!("The command could not be started: {error}."))?;
        let serving =
            Serving { servers: process.servers(), ports: plan.ports.iter().copied().collect() };
        Ok((process, self.servers.add(session, serving)))
    }
}
