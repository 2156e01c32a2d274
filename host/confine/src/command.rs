//! A command, and what comes of it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use sideroom_api::FileDiff;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Command {
    /// Run by `bash -c`, or by `sh -c` where there is no bash.
    pub line: String,
    /// Absolute. It grants nothing.
    pub workdir: PathBuf,
    pub reach: Reach,
}

/// A command that no shell reads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Program {
    /// A name on the command's `PATH`, or a path.
    pub path: PathBuf,
    pub arguments: Vec<String>,
    /// Added to what every command gets.
    pub environment: Vec<(String, String)>,
    /// Absolute. It grants nothing.
    pub workdir: PathBuf,
    pub reach: Reach,
}

/// TCP ports on the host's loopback, which a command can use without having the network.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ports {
    /// Where the host reaches its servers. It does not start if one is in use.
    pub served: BTreeSet<u16>,
    /// Where it reaches the servers of others, under a back end that cannot ask.
    pub reachable: BTreeSet<u16>,
    /// Those of Sideroom's own servers, which not even `full-access` reaches.
    pub barred: BTreeSet<u16>,
}

/// How far one command may go. The caller gets the user's approval for all but `Confined`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reach {
    #[default]
    Confined,
    /// Confined, with the network.
    Network,
    Unconfined,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    /// Standard output and error, in the order written. A chunk may end inside a character.
    Output(Vec<u8>),
    /// Comes after all output, once the command's whole tree is gone.
    Ended(Ending),
}

/// With neither a code nor a signal, the command was lost, and a note says how.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    pub code: Option<i32>,
    pub signal: Option<i32>,
    /// What confinement did about the command, in sentences for the model and the user.
    pub notes: Vec<String>,
    /// What it changed, if it had a journal and changed only a few files.
    pub diffs: Vec<FileDiff>,
}
