//! The way in to running commands.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::git::Nested;
use crate::layout::Layout;
use crate::protocol::Sandbox;
use crate::selection::Selection;
use crate::watch::Watches;
use crate::{Access, Backend, Report, Shell, programs};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Variables to keep from commands, beside those whose names say that they are secret.
    pub secret_env: Vec<String>,
    /// Use this back end and no other. If it does not work, confined commands are refused.
    pub backend: Option<Backend>,
}

/// Make one for the process, and clone it. It does nothing until it is first asked something;
/// that call blocks while it tries the back ends.
#[derive(Clone)]
pub struct Confiner(Arc<Shared>);

struct Shared {
    secret_env: Vec<String>,
    selection: Selection,
    watches: Watches,
    nested: Nested,
}

impl Confiner {
    pub fn new(Options { secret_env, backend }: Options) -> Self {
        let selection = Selection::new(backend);
        Self(Arc::new(Shared {
            secret_env,
            selection,
            watches: Watches::default(),
            nested: Nested::default(),
        }))
    }

    /// For a workspace in the current folder.
    pub fn report(&self) -> Report {
        let here = std::env::current_dir().ok();
        self.0.selection.choose(here.as_deref().as_slice()).1
    }

    /// A `bwrap` inside a root is never run, so the back end can depend on the roots.
    pub fn report_for(&self, access: &Access) -> Report {
        self.choose(access).1
    }

    /// Why the back end cannot enforce `access`, if it cannot. [`Shell::spawn`] enforces what it
    /// can either way, so ask this before each command, and get the user's approval if there is a reason.
    pub fn needs_approval(&self, access: &Access) -> Option<String> {
        let report = self.report_for(access);
        if matches!(report.backend, Backend::Bubblewrap | Backend::Seatbelt)
            || report.refuses_commands()
        {
            return None;
        }
        if report.backend == Backend::None {
            return Some(
                "commands cannot be confined here (`sideroom doctor` says why)".to_owned(),
            );
        }
        let layout = Layout::of(access);
        let mut hidden = layout.hidden_in_writable().filter(|_| !layout.is_full_access());
        let exposed = layout.read_only.first().or_else(|| hidden.next())?;
        Some(format!(
            "without bubblewrap, commands cannot be kept from {}, which lies inside the writable {}",
            exposed.display(),
            layout.outermost_writable(exposed)?.display(),
        ))
    }

    /// Make one for each turn.
    pub fn shell(&self) -> Shell {
        Shell::new(self.clone())
    }

    /// The first program of this name on `PATH` that no tool could have put there. Fails with
    /// `NotFound` or `PermissionDenied`.
    pub fn find_program(&self, access: &Access, name: &str) -> io::Result<PathBuf> {
        let roots = open_roots(access);
        let mut failure = io::Error::new(io::ErrorKind::NotFound, programs::missing(name));
        for program in programs::on_path(name) {
            if !program.lies_in(&roots) {
                return Ok(program.named);
            }
            failure = io::Error::new(io::ErrorKind::PermissionDenied, program.refusal());
        }
        Err(failure)
    }

    pub(crate) fn choose(&self, access: &Access) -> (Sandbox, Report) {
        self.0.selection.choose(&open_roots(access))
    }

    pub(crate) fn secret_env(&self) -> &[String] {
        &self.0.secret_env
    }

    pub(crate) fn nested(&self) -> &Nested {
        &self.0.nested
    }

    pub(crate) fn watches(&self) -> &Watches {
        &self.0.watches
    }
}

/// The folders that a model can write to, or could in another mode.
fn open_roots(access: &Access) -> Vec<&Path> {
    access.roots().iter().filter(|root| root.writable).map(|root| root.path.as_path()).collect()
}
