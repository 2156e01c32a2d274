//! Running a program: `exec::Command::new("git").args(["status", "--short"]).text()?`.

use std::ops::RangeInclusive;

use crate::exec::{self, Command, Finished};
use crate::{Failure, Result, clip, processes};

const STDERR_SHOWN: usize = 2000;

impl Command {
    /// plugin.toml lists the program under `[exec]`.
    pub fn new(program: &str) -> Self {
        Self {
            program: program.into(),
            arguments: Vec::new(),
            environment: Vec::new(),
            stdin: Vec::new(),
            workdir: None,
            timeout_ms: None,
        }
    }

    pub fn args(mut self, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.arguments.extend(arguments.into_iter().map(Into::into));
        self
    }

    pub fn env(mut self, name: &str, value: impl Into<String>) -> Self {
        self.environment.push((name.into(), value.into()));
        self
    }

    pub fn input(self, stdin: impl Into<Vec<u8>>) -> Self {
        Self { stdin: stdin.into(), ..self }
    }

    pub fn in_folder(self, workdir: impl Into<String>) -> Self {
        Self { workdir: Some(workdir.into()), ..self }
    }

    /// Keeps it running under `name`, unless a program does already, and returns whether it is new.
    /// [`processes`] has its input and output.
    pub fn start(&self, name: &str) -> Result<bool> {
        let Self { program, arguments, environment, workdir, .. } = self;
        Ok(processes::start(name, program, arguments, Some(environment), workdir.as_deref())?)
    }

    /// Whatever its status.
    pub fn run(&self) -> Result<Finished> {
        Ok(exec::run(self)?)
    }

    /// Its standard output. Any other status than these is a failure, which quotes its standard error.
    pub fn output(&self, statuses: RangeInclusive<i32>) -> Result<Vec<u8>> {
        let Finished { status, stdout, stderr } = self.run()?;
        if statuses.contains(&status) {
            return Ok(stdout);
        }
        let stderr = String::from_utf8_lossy(&stderr);
        let said = clip(stderr.trim(), STDERR_SHOWN);
        let message = format!("{} ended with status {status}: {said}", self.program);
        Err(Failure::new(500, "failed", message))
    }

    /// Its standard output, if its status is 0.
    pub fn text(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.output(0..=0)?).into())
    }
}
