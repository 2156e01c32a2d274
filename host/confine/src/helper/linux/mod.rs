//! The Linux back ends. Bubblewrap or Landlock confines files; seccomp confines sockets under both.

mod broker;
mod bubblewrap;
mod caller;
mod changes;
mod connections;
mod file_calls;
mod landlock;
mod listener;
mod listeners;
mod metadata;
mod notify;
mod reads;
mod reports;
mod repositories;
mod seccomp;
mod tmp_calls;
mod watcher;
mod writes;

use std::io;
use std::os::fd::OwnedFd;
use std::path::PathBuf;
use std::time::Duration;

use rustix::process::{self, DumpableBehavior};
use rustix::thread::{self, CapabilitySet, CapabilitySets};
use sideroom_api::Mode;

pub use self::watcher::Watcher;
use super::{Wrapped, inherited, tunnel};
use crate::attempt::Host;
use crate::protocol::{Abilities, Sandbox, Setup};

/// File times come from a clock that lags by up to this much.
const CLOCK_TICK: Duration = Duration::from_millis(20);

/// Gives none for a call of a 32-bit program, whose numbers differ.
fn native_number(call: &libc::seccomp_data) -> Option<i64> {
    /// As `AUDIT_ARCH_*` has it in each number of a 64-bit architecture.
    const IS_64_BIT: u32 = 0x8000_0000;
    (call.arch & IS_64_BIT != 0).then_some(call.nr.into())
}

/// This link leads to the running program even after its file was replaced or removed.
pub fn executable() -> io::Result<PathBuf> {
    Ok("/proc/self/exe".into())
}

/// Keeps a process that detaches itself among our descendants.
pub fn adopt_orphans() -> io::Result<()> {
    Ok(process::set_child_subreaper(Some(process::getpid()))?)
}

/// Every process, with its parent.
pub fn parents() -> Vec<(i32, i32)> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let pair = |entry: std::fs::DirEntry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // "PID (NAME) STATE PARENT ...", where the name may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        Some((pid, stat.rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?))
    };
    entries.filter_map(pair).collect()
}

pub(super) fn wrap(setup: &Setup) -> io::Result<Wrapped> {
    match &setup.sandbox {
        Sandbox::Bubblewrap { program } => bubblewrap::wrap(program, &setup.layout),
        Sandbox::Landlock | Sandbox::None => Wrapped::direct(),
        Sandbox::Seatbelt => Err(io::Error::other("it needs macOS")),
    }
}

/// Confines the runner, which has one thread so far.
pub fn confine_self(
    Setup { sandbox, layout, tunnel, calls, attempts, .. }: &Setup,
) -> io::Result<Abilities> {
    if *sandbox == Sandbox::None {
        return Ok(Abilities { own_sockets: true, is_watched: false });
    }
    let keeper = inherited(calls.ok_or(io::ErrorKind::NotConnected)?);
    // Commands must not trace the runner, whose broker is free of the socket filter.
    process::set_dumpable_behavior(DumpableBehavior::NotDumpable)?;
    thread::set_no_new_privs(true)?;
    drop_capabilities(layout.is_full_access())?;
    let is_landlock = *sandbox == Sandbox::Landlock;
    if is_landlock {
        landlock::restrict(layout).map_err(io::Error::other)?;
    }
    if layout.is_full_access() {
        return Ok(Abilities {
            own_sockets: true,
            is_watched: watcher::hand_over(&keeper, layout, is_landlock, &[])?.is_some(),
        });
    }
    // Its threads must exist before the filters do.
    if let Some(channel) = tunnel.map(inherited) {
        tunnel::serve(channel, layout.ports.served.clone())?;
    }
    // Under bubblewrap, a command without the network has a network of its own.
    let loopback_only = is_landlock && !layout.network;
    let host = attempts.map(|socket| Host(OwnedFd::from(inherited(socket)).into()));
    let abilities = broker::start(keeper, host, layout, is_landlock)?;
    let brokered = abilities.own_sockets;
    seccomp::restrict(loopback_only, brokered).map_err(io::Error::other)?;
    if is_landlock {
        let mut refused = metadata::UNBROKERED.to_vec();
        // With no broker to tell which file is meant, little is lost where no root is writable.
        if !brokered && layout.mode == Mode::ReadOnly {
            refused.extend(metadata::permission_calls());
        }
        seccomp::refuse(refused).map_err(io::Error::other)?;
    }
    Ok(abilities)
}

/// Root keeps what it needs to work in a tree that another user owns. It loses what would let it
/// unmount, trace, or read around the back end.
fn drop_capabilities(full_access: bool) -> io::Result<()> {
    let mut kept = CapabilitySet::CHOWN | CapabilitySet::DAC_OVERRIDE | CapabilitySet::FOWNER;
    if full_access {
        kept |= CapabilitySet::FSETID
            | CapabilitySet::KILL
            | CapabilitySet::NET_BIND_SERVICE
            | CapabilitySet::NET_RAW
            | CapabilitySet::SETGID
            | CapabilitySet::SETUID;
    }
    kept &= thread::capabilities(None)?.permitted;
    let sets =
        CapabilitySets { effective: kept, permitted: kept, inheritable: CapabilitySet::empty() };
    Ok(thread::set_capabilities(None, sets)?)
}
