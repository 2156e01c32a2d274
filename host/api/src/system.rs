//! Files and programs, as plugins use them. See wit/files.wit and wit/exec.wit.

use std::path::PathBuf;
use std::time::Duration;

/// Where a path leads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Located {
    /// Canonical as far as it exists.
    pub path: PathBuf,
    /// The same path from the deepest of the session's roots that it lies in.
    pub from_root: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileInfo {
    pub name: String,
    pub is_folder: bool,
    pub bytes: u64,
    /// Nanoseconds since the Unix epoch.
    pub modified: u64,
}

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

/// Stands for Sideroom's home at the start of a plugin's path.
pub const HOME_ALIAS: &str = "{sideroom}";
