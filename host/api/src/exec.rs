//! Programs, as plugins run them. See wit/exec.wit.

use std::path::PathBuf;
use std::time::Duration;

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
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ExecOutput {
    /// 128 and the signal's number, if one ended it.
    pub status: i32,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}
