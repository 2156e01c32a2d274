//! The helper: two processes, both the host's own executable.
//!
//! ```text
//! host ── keeper ── [bwrap or sandbox-exec] ── runner ── bash -c LINE
//! ```
//!
//! The runner is confined, and starts commands. The keeper is outside the sandbox, where commands
//! cannot reach it, and ends them: on a stop, and when its socket to the host closes. That holds
//! however the host dies, and whichever of its threads started the helper. The keeper also records what
//! commands change, so that record is whole even if the host is killed.

mod follower;
mod keeper;
mod runner;
mod tree;
mod tunnel;

// What depends on the system: `adopt_orphans`, `executable`, `parents`, `wrap`, `confine_self` and
// `Watcher`.
#[cfg_attr(target_os = "linux", path = "linux/mod.rs")]
#[cfg_attr(not(target_os = "linux"), path = "other.rs")]
mod system;

use std::io::{self, BufReader};
use std::os::fd::{AsFd, FromRawFd, OwnedFd, RawFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::Duration;

use crate::protocol::{self, Reply, Setup};

const KEEPER_FLAG: &str = "--sideroom-keeper";
const RUNNER_FLAG: &str = "--sideroom-runner";

/// How long a sandbox may take to start.
pub(crate) const START_DEADLINE: Duration = Duration::from_secs(20);

/// Call this first in `main`. In a helper process, it does not return.
pub fn run_helper_if_asked() {
    let role = match std::env::args_os().nth(1) {
        Some(flag) if flag == KEEPER_FLAG => keeper::serve,
        Some(flag) if flag == RUNNER_FLAG => runner::serve,
        _ => return,
    };
    std::process::exit(i32::from(serve(role).is_err()));
}

fn serve(role: fn(Setup, BufReader<UnixStream>, &UnixStream) -> io::Result<()>) -> io::Result<()> {
    let parent = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let mut requests = BufReader::new(parent.try_clone()?);
    let setup = protocol::receive(&mut requests)?;
    role(setup, requests, &parent)
        .or_else(|error| protocol::send(&parent, &Reply::Failed(error.to_string())))
}

/// The command that starts a helper, and the socket to it. Its standard output becomes that of
/// the commands, and its standard error is left for the handover. Nothing here may make std `fork`,
/// which is slow in a host full of instances.
pub(crate) fn keeper_command() -> io::Result<(Command, UnixStream)> {
    let (ours, theirs) = UnixStream::pair()?;
    let mut command = Command::new(system::executable()?);
    command.arg0("sideroom").arg(KEEPER_FLAG).env_clear();
    command.stdin(OwnedFd::from(theirs));
    Ok((command, ours))
}

/// Takes over a descriptor that the parent left open for this process, and named in the set-up.
#[allow(unsafe_code)]
fn inherited(descriptor: RawFd) -> UnixStream {
    // SAFETY: it is open, nothing else here owns it, and each is taken once.
    unsafe { UnixStream::from_raw_fd(descriptor) }
}

/// A runner that is yet to start.
struct Wrapped {
    command: Command,
    /// The generations from the keeper's child down to the runner. Below them is the command's tree.
    generations: usize,
    /// What must stay open until it has started.
    _inherited: Option<OwnedFd>,
}

impl Wrapped {
    /// A runner that is the keeper's own child.
    fn direct() -> io::Result<Self> {
        let mut command = Command::new(system::executable()?);
        command.arg0("sideroom");
        Ok(Self { command, generations: 1, _inherited: None })
    }
}
