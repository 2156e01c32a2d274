//! Decides what a tool may touch ([`Access`]), and runs commands within that ([`Confiner`]).
#![allow(dead_code)]

mod access;
mod command;
mod git;
mod protected;

pub use access::{Access, Cause, Denial};
pub use command::{Command, Ending, Progress, Reach};
pub use protected::Protected;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    Bubblewrap,
    Landlock,
    None,
}

#[derive(Debug, Clone, Default)]
pub struct Options {
    pub secret_env: Vec<String>,
    pub backend: Option<Backend>,
}

#[derive(Debug, Clone)]
pub struct Report {
    pub backend: Backend,
}

impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:?}", self.backend)
    }
}

#[derive(Clone)]
pub struct Confiner;

impl Confiner {
    pub fn new(_options: Options) -> Self {
        Self
    }
    pub fn report(&self) -> Report {
        Report { backend: Backend::None }
    }
    pub fn needs_approval(&self, _access: &Access) -> Option<String> {
        Some("there is no back end".into())
    }
    pub fn shell(&self) -> Shell {
        Shell
    }
}

/// `Send + Sync`; `spawn` takes `&self`.
pub struct Shell;

impl Shell {
    pub async fn spawn(&self, _access: &Access, _command: Command) -> std::io::Result<Process> {
        Err(std::io::Error::other("there is no back end"))
    }
}

pub struct Process;

impl Process {
    /// Cancel-safe. After the end, it returns the same ending again.
    pub async fn next(&mut self) -> Progress {
        Progress::Ended(Ending::default())
    }
    /// Returns at once; `next` then gives the remaining output and the ending.
    pub fn stop(&self) {}
}

/// Call this first in `main`.
pub fn run_helper_if_asked() {}
