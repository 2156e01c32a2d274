//! Programs, as plugins run them.

use std::path::{Path, PathBuf};

use sideroom_api::{Error, Exec, ExecOutput, Mode, Result};
use sideroom_confine::{Access, Program, Reach};
use sideroom_journal::TurnLog;

use crate::command::{DEFAULT_TIMEOUT, check_arguments, forbid_gap, not_started};
use crate::{Scope, Toolbox};

impl Toolbox {
    /// The first program of this name on `PATH` that no tool in `workspace` could have put there.
    pub fn find_program(&self, workspace: &Path, name: &str) -> std::io::Result<PathBuf> {
        let scope = Scope::sessionless(Mode::default(), workspace);
        self.commands.confiner.find_program(&self.access(scope), name)
    }

    /// Confined as a command of this scope would be, but never with the network and never wider than
    /// `workspace-write`. It may also read and write `private_folder`, which lies beneath Sideroom's
    /// home. A timeout of zero is that of `bash`. Dropping the future kills all that it started.
    pub async fn exec(
        &self,
        scope: Scope<'_>,
        exec: Exec,
        private_folder: Option<&Path>,
        journal: Option<TurnLog>,
    ) -> Result<ExecOutput> {
        let Exec { program: name, arguments, environment, stdin, workdir, timeout } = exec;
        if name.is_empty() || name.contains(['/', '\0']) {
            let message =
                format!("{name:?} is not the name of a program on PATH, such as \"git\".");
            return Err(Error::Invalid(message));
        }
        check_arguments(&arguments, &environment)?;
        let workdir =
            self.locate(scope.clone(), workdir.as_deref().unwrap_or(Path::new(".")))?.path;
        if !workdir.is_dir() {
            let message = format!("Cannot run in {}: there is no such folder.", workdir.display());
            return Err(Error::NotFound(message));
        }

        let session = scope.session;
        let mut access = self
            .access(Scope { mode: scope.mode.min(Mode::WorkspaceWrite), ..scope })
            .with_journal(journal, false);
        if let Some(folder) = private_folder {
            let folder = beneath_home(folder, &access)?;
            access = access.with_private_folder(folder);
        }
        let confiner = &self.commands.confiner;
        forbid_gap(confiner, &access, &name).await?;
        let path = confiner.find_program(&access, &name).map_err(|why| not_started(&name, &why))?;

        let program = Program { path, arguments, environment, workdir, reach: Reach::Confined };
        let run = self.commands.run_program(session, &access, private_folder, program, &stdin);
        let timeout = if timeout.is_zero() { DEFAULT_TIMEOUT } else { timeout };
        tokio::time::timeout(timeout, run).await.unwrap_or_else(|_| {
            let seconds = timeout.as_secs_f64();
            Err(Error::TimedOut(format!("`{name}` timed out after {seconds} s, and was ended.")))
        })
    }
}

fn beneath_home(folder: &Path, access: &Access) -> Result<PathBuf> {
    let home = access.protected().home();
    let real = folder.canonicalize().ok();
    real.filter(|real| real.is_dir() && real != home && real.starts_with(home)).ok_or_else(|| {
        Error::Invalid(format!("{} is not a folder beneath Sideroom's home.", folder.display()))
    })
}
