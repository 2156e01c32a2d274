//! Programs, as plugins run them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use sideroom_api::capability::ProcessStreams;
use sideroom_api::{Error, Exec, ExecOutput, Mode, PluginId, ProcessInfo, Result};
use sideroom_confine::{Access, Command, Program, Reach};
use sideroom_journal::TurnLog;

use crate::command::{
    DEFAULT_TIMEOUT, HeldKey, Launch, Plan, check_arguments, forbid_gap, not_started,
};
use crate::{Scope, Toolbox, User};

/// What a program has from the plugin and the turn that it runs for.
#[derive(Default)]
pub struct ProgramOwner {
    /// The programs of one plugin in one session reach each other's servers.
    pub plugin: String,
    /// It may read and write this folder, which lies beneath Sideroom's home.
    pub private_folder: Option<PathBuf>,
    pub journal: Option<TurnLog>,
    /// Decides which hosts it reaches. With nobody, it reaches none.
    pub user: Option<Arc<dyn User>>,
}

impl Toolbox {
    /// The first program of this name on `PATH` that no tool in `workspace` could have put there.
    pub fn find_program(&self, workspace: &Path, name: &str) -> std::io::Result<PathBuf> {
        let scope = Scope::sessionless(Mode::default(), workspace);
        self.commands.confiner.find_program(&self.access(scope), name)
    }

    /// Confined as a command of this scope would be, but never wider than `workspace-write`. A timeout
    /// of zero is that of `bash`. Dropping the future kills all that it started.
    pub async fn exec(
        &self,
        scope: Scope<'_>,
        exec: Exec,
        owner: ProgramOwner,
    ) -> Result<ExecOutput> {
        let mut launch = self.prepare_program(scope, &exec, owner, false).await?;
        launch.plan.timeout =
            Some(if exec.timeout.is_zero() { DEFAULT_TIMEOUT } else { exec.timeout });
        self.commands.run_program(launch, &exec.stdin).await
    }

    /// Like [`Toolbox::exec`], for a program that stays running under `key`. Returns false if one does.
    pub async fn hold_program(
        &self,
        scope: Scope<'_>,
        key: HeldKey,
        exec: Exec,
        owner: ProgramOwner,
    ) -> Result<bool> {
        let launch = self.prepare_program(scope, &exec, owner, true).await?;
        self.commands.hold_program(key, exec, launch, &self.limits).await
    }

    pub fn is_program_running(&self, key: &HeldKey) -> bool {
        self.commands.held.find(key).is_some_and(|held| held.is_running())
    }

    pub fn held_program(&self, key: &HeldKey) -> Option<Arc<dyn ProcessStreams>> {
        Some(self.commands.held.find(key)?)
    }

    pub fn held_programs(&self, session: &str, plugin: &PluginId) -> Vec<ProcessInfo> {
        self.commands.held.list(session, plugin)
    }

    /// Returns once its whole tree is gone.
    pub async fn stop_program(&self, key: &HeldKey) {
        self.commands.held.stop(key).await;
    }

    /// Ends the held programs that their plugins could not start now.
    pub fn end_ungranted_programs(&self, may_run: impl Fn(&PluginId, &Exec) -> bool) {
        self.commands.held.end_ungranted(may_run);
    }

    async fn prepare_program(
        &self,
        scope: Scope<'_>,
        exec: &Exec,
        owner: ProgramOwner,
        stays_running: bool,
    ) -> Result<Launch> {
        let Exec { program: name, arguments, environment, workdir, .. } = exec;
        let ProgramOwner { plugin, private_folder, journal, user } = owner;
        if name.is_empty() || name.contains(['/', '\0']) {
            let message =
                format!("{name:?} is not the name of a program on PATH, such as \"git\".");
            return Err(Error::Invalid(message));
        }
        check_arguments(arguments, environment)?;
        let workdir =
            self.locate(scope.clone(), workdir.as_deref().unwrap_or(Path::new(".")))?.path;
        if !workdir.is_dir() {
            let message = format!("Cannot run in {}: there is no such folder.", workdir.display());
            return Err(Error::NotFound(message));
        }

        let session = scope.session.into();
        let mut access = self
            .access(Scope { mode: scope.mode.min(Mode::WorkspaceWrite), ..scope })
            .with_journal(journal, stays_running);
        if let Some(folder) = &private_folder {
            let folder = beneath_home(folder, &access)?;
            access = access.with_private_folder(folder);
        }
        let confiner = &self.commands.confiner;
        forbid_gap(confiner, &access, name).await?;
        let path = confiner.find_program(&access, name).map_err(|why| not_started(name, &why))?;

        let line = [std::slice::from_ref(name), arguments].concat().join(" ");
        let shown = Command { line, workdir: workdir.clone(), reach: Reach::Confined };
        let (arguments, environment) = (arguments.clone(), environment.clone());
        let program = Program { path, arguments, environment, workdir, reach: Reach::Confined };
        let plan = Plan::for_program(shown, access, user);
        Ok(Launch { session, plugin, private_folder, program, plan })
    }
}

fn beneath_home(folder: &Path, access: &Access) -> Result<PathBuf> {
    let home = access.protected().home();
    let real = folder.canonicalize().ok();
    real.filter(|real| real.is_dir() && real != home && real.starts_with(home)).ok_or_else(|| {
        Error::Invalid(format!("{} is not a folder beneath Sideroom's home.", folder.display()))
    })
}
