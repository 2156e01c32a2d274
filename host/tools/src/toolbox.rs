//! The tools of one process, and what they hold for its sessions.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{FileDiff, Header, Limits, Mode, Root, ToolOutput};
use sideroom_confine::{Access, Confiner, Options, Protected, Report, resolve};
use sideroom_journal::Coverage;
use tokio_util::sync::CancellationToken;

use crate::command::Commands;
use crate::invocation::Call;
use crate::mask::Mask;
use crate::output::Outputs;
use crate::prepared::Action;
use crate::unwatched::Baselines;
use crate::{Invocation, Prepared, Rejection, Seen, blocking, caches};

/// Whom a call is for, and what it may touch. The paths are canonical.
#[derive(Debug, Clone)]
pub struct Scope<'a> {
    pub session: &'a str,
    /// Whether its commands must leave nothing in Sideroom's home.
    pub is_ephemeral: bool,
    pub mode: Mode,
    pub workspace: &'a Path,
    /// Those beside the workspace.
    pub roots: Vec<Root>,
    /// The hidden paths that the user has opened, beside those in config.toml.
    pub readable: Vec<PathBuf>,
}

impl<'a> Scope<'a> {
    pub fn of(session: &'a Header, roots: Vec<Root>) -> Self {
        let Header { id, workspace, ephemeral, settings, .. } = session;
        Self {
            session: id,
            is_ephemeral: *ephemeral,
            mode: settings.posture.mode,
            workspace,
            roots,
            readable: Vec::new(),
        }
    }

    /// For work that is done for no session.
    pub fn sessionless(mode: Mode, workspace: &'a Path) -> Self {
        Self {
            session: "",
            is_ephemeral: false,
            mode,
            workspace,
            roots: Vec::new(),
            readable: Vec::new(),
        }
    }
}

/// What came of a call.
#[derive(Debug)]
pub struct Ran {
    pub output: ToolOutput,
    /// What it changed, for the user. The model is not shown these.
    pub diffs: Vec<FileDiff>,
    pub seen: Option<Seen>,
}

impl From<ToolOutput> for Ran {
    fn from(output: ToolOutput) -> Self {
        Self { output, diffs: Vec::new(), seen: None }
    }
}

pub struct Toolbox {
    pub(crate) limits: Limits,
    protected: Arc<Protected>,
    mask: Arc<Mask>,
    outputs: Arc<Outputs>,
    /// The ephemeral sessions that have used a tool, whose temporary folders end with the process.
    ephemeral: Mutex<HashSet<String>>,
    pub(crate) commands: Commands,
    pub(crate) baselines: Baselines,
    /// Held while a file is changed, so that of two subagents' edits to one file neither is lost.
    changing: Arc<Mutex<()>>,
}

impl Toolbox {
    /// `home` is Sideroom's, which no tool may touch. Nothing is started until a command needs it.
    pub fn new(home: &Path, limits: Limits, options: Options) -> Self {
        let outputs = Arc::new(Outputs::new(&limits));
        let protected = Arc::new(Protected::new(home).and(options.settings.hidden.clone()));
        let confiner = Confiner::new(options);
        let mask = Arc::new(Mask::new(confiner.environment().masked()));
        let commands = Commands::new(confiner, mask.clone(), outputs.clone());
        Self {
            limits,
            protected,
            mask,
            ephemeral: Mutex::default(),
            outputs,
            commands,
            baselines: Baselines::default(),
            changing: Arc::default(),
        }
    }

    pub async fn prepare(
        &self,
        invocation: Invocation,
        scope: Scope<'_>,
    ) -> Result<Prepared, Rejection> {
        let (session, leaves_nothing) =
            (scope.session, scope.mode == Mode::ReadOnly || scope.is_ephemeral);
        let is_ephemeral = scope.is_ephemeral;
        if is_ephemeral {
            self.ephemeral.lock().insert(session.into());
        }
        let mut access = self.access(scope).for_session(session, is_ephemeral);
        if matches!(invocation.call, Call::Bash(_)) && !leaves_nothing {
            // `run` exits with its turn, too soon for the pruning that starts then.
            caches::prune_if_due(&self.protected, self.limits.command_cache_bytes);
            let caches = caches::lasting(&access);
            access = access.with_caches(caches);
        }
        Prepared::new(invocation, session, access, &self.commands.confiner).await
    }

    /// Running a call that needs approval says that it was approved. A foreground command's output
    /// also goes to `on_output` as it comes. The result has been through [`Toolbox::cut`].
    pub async fn run(
        &self,
        prepared: Prepared,
        stop: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> Ran {
        if stop.is_cancelled() {
            return ToolOutput::error("The call was stopped before it ran.").into();
        }
        let session = prepared.session.clone();
        let ran = self.perform(prepared, stop, on_output).await;
        let mut ran = ran.unwrap_or_else(|why| ToolOutput::error(why).into());
        self.mask.apply_to_diffs(&mut ran.diffs);
        Ran { output: self.cut(&session, ran.output), ..ran }
    }

    /// Masks any tool's output, shortens it to the limit, and keeps the whole for `job_output`.
    pub fn cut(&self, session: &str, mut output: ToolOutput) -> ToolOutput {
        self.mask(&mut output.text);
        ToolOutput { text: self.outputs.cut(session, output.text), ..output }
    }

    /// Takes the providers' keys out of a text.
    pub fn mask(&self, text: &mut String) {
        self.mask.apply(text);
    }

    /// The names of the variables that commands do not get.
    pub fn withheld_variables(&self) -> &[String] {
        self.commands.confiner.environment().withheld()
    }

    /// Drops the shell that was kept for the session's commands. Its jobs go on.
    pub fn end_turn(&self, session: &str) {
        if self.commands.shells.end_turn(session) {
            caches::prune_if_due(&self.protected, self.limits.command_cache_bytes);
        }
        self.baselines.0.lock().remove(session);
    }

    /// Ends the session's jobs, and removes its output and its temporary folder.
    pub fn end_session(&self, session: &str) {
        self.end_turn(session);
        self.commands.jobs.end_session(session);
        self.commands.held.end_session(session);
        self.outputs.forget(session);
        self.ephemeral.lock().remove(session);
        self.protected.remove_temporary_folder(session);
    }

    /// The sessions with a job, or a plugin's program, that is still running.
    pub fn sessions_with_jobs(&self) -> Vec<String> {
        let (jobs, held) = (self.commands.jobs.busy_sessions(), self.commands.held.busy_sessions());
        Vec::from_iter(jobs.into_iter().chain(held).collect::<HashSet<_>>())
    }

    /// Ends the session's jobs and held programs that can write where this scope no longer allows.
    pub fn end_jobs_beyond(&self, scope: Scope<'_>) {
        let (session, now) = (scope.session, self.access(scope));
        self.commands.jobs.end_beyond(session, &now);
        self.commands.held.end_beyond(session, &now);
    }

    /// Ends every command and job, waits until they are gone, and starts no more.
    pub async fn shut_down(&self) {
        self.commands.shut_down().await;
        self.ephemeral.lock().drain().for_each(|it| self.protected.remove_temporary_folder(&it));
    }

    /// Which back end would confine a command in this scope.
    pub async fn confinement(&self, scope: Scope<'_>) -> Report {
        let (confiner, access) = (self.commands.confiner.clone(), self.access(scope));
        let probe = move || confiner.report(&access);
        tokio::task::spawn_blocking(probe.clone()).await.unwrap_or_else(|_| probe())
    }

    /// Where an undo may write in this scope.
    pub fn coverage(&self, scope: Scope<'_>) -> Coverage {
        self.access(scope).coverage()
    }

    /// Whether `path` is, or leads to, a place that no tool may read or write.
    pub fn is_protected(&self, path: &Path) -> bool {
        self.protected.contains(resolve(path).as_deref().unwrap_or(path))
    }

    pub(crate) fn access(&self, scope: Scope<'_>) -> Access {
        let Scope { mode, workspace, mut roots, mut readable, .. } = scope;
        let settings = self.commands.confiner.settings();
        let writable = settings.writable.iter().filter_map(|folder| resolve(folder).ok());
        roots.extend(writable.map(|path| Root { path, writable: true }));
        readable.extend(settings.readable.iter().cloned());
        Access::new(mode, workspace.to_owned(), roots, self.protected.clone())
            .with_readable(readable)
    }

    async fn perform(
        &self,
        Prepared { session, action, journal, user, .. }: Prepared,
        stop: &CancellationToken,
        on_output: &mut (dyn FnMut(&str) + Send),
    ) -> Result<Ran, String> {
        let (commands, session) = (&self.commands, session.as_str());
        let text = match action {
            Action::Read(reading) => return reading.run(&self.limits, stop).await,
            Action::Change(change) => {
                let (changing, mask) = (self.changing.clone(), self.mask.clone());
                let apply = move || {
                    let _alone = changing.lock();
                    change.apply(journal, &mask)
                };
                return blocking::run(apply).await;
            }
            Action::Search(search) => {
                let kept = self.limits.tool_output_kept_bytes;
                blocking::run_stoppable(stop, move |stop| search.run(kept, stop)).await
            }
            Action::Command(plan) if plan.is_job => {
                commands.start_job(session, plan.with(journal, user)).await
            }
            Action::Command(plan) => {
                return commands
                    .run_to_end(session, plan.with(journal, user), stop, on_output)
                    .await;
            }
            Action::JobOutput(arguments) => commands.jobs.output(session, arguments, stop).await,
            Action::JobKill(arguments) => commands.jobs.kill(session, &arguments.id).await,
        };
        text.map(|text| ToolOutput::success(text).into())
    }
}
