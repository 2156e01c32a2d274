//! Systems other than Linux. Of these, only macOS has a back end.

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::process::Command;

use sideroom_journal::Recorder;

use super::Wrapped;
use crate::protocol::{Abilities, Sandbox, Setup, Unsearched};
use crate::seatbelt;

/// The system's own, which nobody can replace.
const SANDBOX_EXEC: &str = "/usr/bin/sandbox-exec";

pub fn executable() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// There is no way to here, so a process whose parent has exited is out of reach.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(())
}

pub fn parents() -> Vec<(i32, i32)> {
    let listing = Command::new("/bin/ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
    let listing = listing.map(|output| output.stdout).unwrap_or_default();
    let pair = |line: &str| {
        let mut numbers = line.split_whitespace().map(str::parse);
        Some((numbers.next()?.ok()?, numbers.next()?.ok()?))
    };
    String::from_utf8_lossy(&listing).lines().filter_map(pair).collect()
}

pub(super) fn wrap(setup: &Setup) -> io::Result<Wrapped> {
    match setup.sandbox {
        Sandbox::None => Wrapped::direct(),
        Sandbox::Seatbelt => {
            let mut command = Command::new(SANDBOX_EXEC);
            let profile = seatbelt::profile(&setup.layout);
            command.args(["-p", &profile, "--"]).arg(executable()?);
            // It becomes the runner, and starts no process of its own.
            Ok(Wrapped { command, generations: 1, _inherited: None })
        }
        Sandbox::Bubblewrap { .. } | Sandbox::Landlock => Err(io::Error::other("it needs Linux")),
    }
}

pub fn confine_self(setup: &Setup) -> io::Result<Abilities> {
    Ok(Abilities { own_sockets: setup.sandbox == Sandbox::None, is_watched: false })
}

/// No system call can be watched here, so none is ever made.
pub enum Watcher {}

impl Watcher {
    pub fn start(_: &Setup, _: Option<&OwnedFd>) -> io::Result<Option<(Self, OwnedFd)>> {
        Ok(None)
    }

    pub fn begin(&self, _: Option<Recorder>, _: Option<Unsearched>) {}

    pub fn end(&self, _: &mut Vec<String>) -> Option<Recorder> {
        None
    }
}
