//! Programs, as plugins run them. See wit/exec.wit and wit/processes.wit.

use std::path::PathBuf;
use std::time::Duration;

use crate::Rule;

#[derive(Debug, Clone, Default)]
pub struct Exec {
    /// Found on the `PATH`, and never in a folder that tools can write to.
    pub program: String,
    pub arguments: Vec<String>,
    /// Added to the environment of a confined command.
    pub environment: Vec<(String, String)>,
    pub stdin: Vec<u8>,
    /// Absolute, or from the workspace.
    pub workdir: Option<PathBuf>,
    pub timeout: Duration,
    pub network: ProgramNetwork,
}

/// The hosts that a plugin's programs may reach.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ProgramNetwork {
    pub hosts: Vec<Rule>,
    /// Whether the user is asked about any other.
    pub asks: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ExecOutput {
    /// 128 and the signal's number, if one ended it.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// How much of a running program's output one read takes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Portion {
    /// All that has come.
    Available,
    /// One line, without its end.
    Line,
    /// The body that follows a `Content-Length` header.
    Message,
}

/// A program that the host holds for a plugin.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProcessInfo {
    pub name: String,
    /// None while it runs.
    pub status: Option<i32>,
    /// Its end, with the host's notes.
    pub stderr: String,
}
