use std::time::Duration;

use sideroom_api::{Error, Exec, ExecOutput, Result};

use super::{Answer, State, as_text};
use crate::bindings::host::exec::{Command, Finished, Host};

/// With one of these, a grant of one program would be a grant of any.
const CHOOSES_CODE: [&str; 6] = ["PATH", "LD_", "DYLD_", "BASH_", "ENV", "SHELLOPTS"];

impl State {
    pub(super) fn require_any_program(&self) -> Result<()> {
        match self.manifest().exec.programs.is_empty() {
            true => Err(self.ungranted("run programs", "their names under `programs` in [exec]")),
            false => Ok(()),
        }
    }

    /// The command, if the manifest allows it, with the hosts that it may reach.
    pub(super) fn granted_command(
        &self,
        program: String,
        arguments: Vec<String>,
        environment: Vec<(String, String)>,
        workdir: Option<String>,
    ) -> Result<Exec> {
        let grants = &self.manifest().exec;
        if !grants.programs.contains(&program) {
            let needed = format!("{program:?} under `programs` in [exec]");
            return Err(self.ungranted(&format!("run {program}"), &needed));
        }
        let is_denied = |name: &str| {
            CHOOSES_CODE.iter().any(|it| name == *it || (it.ends_with('_') && name.starts_with(it)))
        };
        if let Some((name, _)) =
            environment.iter().find(|(name, _)| is_denied(name) || name.contains('='))
        {
            return Err(Error::Denied(format!("a plugin may not set the variable {name}")));
        }
        let (workdir, network) = (workdir.map(Into::into), grants.network());
        Ok(Exec { program, arguments, environment, workdir, network, ..Exec::default() })
    }

    /// How long a program is waited for: at most, and by default, as long as a plugin call may take.
    pub(super) fn program_wait(&self, wanted_ms: Option<u32>) -> Duration {
        let longest = self.profile.limits.plugin_call_ms;
        Duration::from_millis(wanted_ms.map_or(longest, |ms| longest.min(ms.into())))
    }
}

impl Host for State {
    async fn run(&mut self, command: Command) -> Answer<Finished> {
        let Command { program, arguments, environment, stdin, workdir, timeout_ms } = command;
        let granted = self.granted_command(program, arguments, environment, workdir)?;
        let exec = Exec { stdin, timeout: self.program_wait(timeout_ms), ..granted };
        let call = self.nested_call()?;
        let running = call.agent.programs()?.exec(&call, &self.profile.id, exec);
        let ExecOutput { status, stdout, stderr } = self.pauses.during(running).await?;
        Ok(Finished { status, stdout, stderr })
    }

    async fn data_folder(&mut self) -> Answer<String> {
        self.require_any_program()?;
        as_text(self.agent()?.programs()?.data_folder(self.call()?, self.plugin())?)
    }

    async fn writable_roots(&mut self) -> Answer<Vec<String>> {
        self.require_any_program()?;
        let call = self.nested_call()?;
        call.agent.programs()?.writable_roots(&call).await?.into_iter().map(as_text).collect()
    }
}
