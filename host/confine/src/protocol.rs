//! What the host, the keeper and the runner say to each other: one JSON value a line.

use std::ffi::OsString;
use std::io::{self, BufRead, Write};
use std::os::fd::RawFd;
use std::path::PathBuf;
use std::time::SystemTime;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use sideroom_journal::{Coverage, TurnLog};

use crate::Ending;
use crate::layout::Layout;

/// How the runner is confined. A back end for another system is a new case here.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Sandbox {
    Bubblewrap { program: PathBuf },
    Landlock,
    Seatbelt,
    None,
}

/// The first message to a helper.
#[derive(Serialize, Deserialize)]
pub(crate) struct Setup {
    pub sandbox: Sandbox,
    pub layout: Layout,
    /// The commands' own. Helpers start with none, so no variable can load code into one.
    pub environment: Vec<(OsString, OsString)>,
    /// The descriptor on which the host hands over the socket for attempts, and then programs' streams.
    pub handover: Option<RawFd>,
    /// The runner's end of the tunnel for ports, which the keeper fills in.
    pub tunnel: Option<RawFd>,
    /// The runner's end of the socket on which it hands over its filter's listener, and gets back the
    /// calls that are its broker's. The keeper fills it in.
    pub calls: Option<RawFd>,
    /// The socket on which the runner tells the host of attempts. The keeper fills it in.
    pub attempts: Option<RawFd>,
}

impl Setup {
    pub fn new(sandbox: Sandbox, layout: Layout) -> Self {
        let (environment, handover, tunnel, calls, attempts) = Default::default();
        Self { sandbox, layout, environment, handover, tunnel, calls, attempts }
    }
}

/// Roots that may hold repositories which the layout does not guard.
#[derive(Serialize, Deserialize)]
pub(crate) struct Unsearched {
    pub roots: Vec<PathBuf>,
    /// A repository that was made after this holds nothing of the user's yet.
    pub since: SystemTime,
}

/// Where and what the keeper records of one command's changes.
#[derive(Serialize, Deserialize)]
pub(crate) struct Recording {
    pub log: TurnLog,
    pub coverage: Coverage,
    pub is_job: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Run {
        launch: Launch,
        workdir: PathBuf,
        recording: Option<Box<Recording>>,
        unsearched: Option<Unsearched>,
    },
    Stop,
    /// Tells an orderly end from the host's death.
    Quit,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Launch {
    Line(String),
    Program {
        path: PathBuf,
        arguments: Vec<String>,
        environment: Vec<(String, String)>,
        /// Its input, output and error have been handed over.
        own_streams: bool,
    },
}

impl Launch {
    pub fn text(&self) -> String {
        match self {
            Self::Line(line) => line.clone(),
            Self::Program { path, arguments, .. } => {
                format!("{} {}", path.display(), arguments.join(" "))
            }
        }
    }
}

/// What the system has allowed a runner.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Abilities {
    /// Commands can reach the servers that they start.
    pub own_sockets: bool,
    /// The keeper hears of each call that can change a file.
    pub is_watched: bool,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) enum Reply {
    Ready(Abilities),
    /// The set-up, or the command, did not start.
    Failed(String),
    /// The program is not there.
    Missing(String),
    Started,
    /// Runner to keeper: the shell has exited.
    Exited(Ending),
    /// Runner to keeper: nothing that the command started is left.
    Emptied,
    Ended(Ending),
    /// Like `Ended`, and the helper ends too.
    Lost(Ending),
}

pub(crate) fn encode(message: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut line = serde_json::to_vec(message)?;
    line.push(b'\n');
    Ok(line)
}

pub(crate) fn send(mut to: impl Write, message: &impl Serialize) -> io::Result<()> {
    to.write_all(&encode(message)?)
}

pub(crate) fn receive<T: DeserializeOwned>(from: &mut impl BufRead) -> io::Result<T> {
    let mut line = String::new();
    if from.read_line(&mut line)? == 0 {
        return Err(io::Error::other("the helper process ended without an answer"));
    }
    Ok(serde_json::from_str(&line)?)
}

impl Reply {
    /// For a reply that is not the one hoped for.
    pub fn into_error(self) -> io::Error {
        match self {
            Self::Failed(reason) => io::Error::other(reason),
            Self::Missing(reason) => io::Error::new(io::ErrorKind::NotFound, reason),
            Self::Lost(ending) => io::Error::other(ending.notes.join(" ")),
            other => {
                io::Error::other(format!("the helper process answered out of turn: {other:?}"))
            }
        }
    }
}
