//! Which back end is in force, and why.

use std::fmt;

use serde::{Deserialize, Serialize};

const LANDLOCK_DIFFERS: [&str; 5] = [
    "starts each workspace's caches empty, and not from yours",
    "shows a session's entries in the real /tmp while its commands run",
    "needs an approval for each command if something hidden or read-only lies in a writable root",
    "gives commands no UDP or pseudo-terminals",
    "lets commands see the names and sizes of hidden files",
];

/// Best first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Backend {
    Bubblewrap,
    /// With seccomp.
    Landlock,
    /// On macOS.
    Seatbelt,
    None,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Bubblewrap => "bubblewrap",
            Self::Landlock => "landlock",
            Self::Seatbelt => "seatbelt",
            Self::None => "none",
        })
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Report {
    pub backend: Backend,
    /// What the options asked for. If that is not `backend`, confined commands are refused.
    pub(crate) configured: Option<Backend>,
    /// The better back ends that were tried.
    pub unavailable: Vec<Unavailable>,
    /// Whether a command can reach a server that it starts itself, by any kind of stream socket.
    pub(crate) own_sockets: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unavailable {
    pub backend: Backend,
    pub reason: String,
    pub fix: String,
}

impl Report {
    pub(crate) fn refuses_commands(&self) -> bool {
        self.configured.is_some_and(|configured| configured != self.backend)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.backend {
            _ if self.refuses_commands() => {
                write!(f, "none: commands are refused, as the configured back end does not work")
            }
            Backend::None => write!(f, "none: commands are not confined, so each needs approval"),
            backend => write!(f, "{backend}"),
        }?;
        if self.configured == Some(self.backend) {
            write!(f, " (as configured)")?;
        }
        for Unavailable { backend, reason, fix } in &self.unavailable {
            write!(f, "\n  {backend} is unavailable: {reason}\n    fix: {fix}")?;
        }
        if self.backend == Backend::Landlock {
            write!(f, "\n  unlike bubblewrap, landlock:")?;
            LANDLOCK_DIFFERS.iter().try_for_each(|what| write!(f, "\n    {what}"))?;
        }
        if self.backend == Backend::Seatbelt {
            write!(
                f,
                "\n  without the network, commands can use TCP only on a job's approved ports"
            )?;
        } else if !self.own_sockets {
            let kinds = if self.backend == Backend::Landlock { "TCP or unix" } else { "unix" };
            write!(
                f,
                "\n  confined commands cannot open {kinds} sockets, even to talk to themselves, and what is stopped may not be reported\n    \
                 fix: use Linux 5.19 or later with kernel.yama.ptrace_scope at most 1; in a \
                 container, allow the pidfd_getfd system call"
            )?;
        }
        Ok(())
    }
}
