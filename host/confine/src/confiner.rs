//! The way in to running commands.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::{fmt, io};

use sideroom_api::{CommandSettings, Mode};

use crate::git::Nested;
use crate::layout::Layout;
use crate::protocol::Sandbox;
use crate::selection::Selection;
use crate::watch::Watches;
use crate::{Access, Backend, Environment, Report, Shell, programs};

#[derive(Debug, Clone, Default)]
pub struct Options {
    /// Variables to keep from commands, beside those whose names say that they are secret.
    pub secret_env: Vec<String>,
    /// Use this back end and no other. If it does not work, confined commands are refused.
    pub backend: Option<Backend>,
    pub settings: CommandSettings,
}

/// Why the back end cannot enforce an [`Access`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Gap {
    NoSandbox,
    /// Landlock cannot deny a path beneath one that it allows.
    Exposed {
        path: PathBuf,
        root: PathBuf,
    },
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoSandbox => write!(f, "there is no sandbox to run them in"),
            Self::Exposed { path, root } => write!(
                f,
                "without bubblewrap, commands cannot be kept from {}, which lies inside the writable {}",
                path.display(),
                root.display(),
            ),
        }
    }
}

/// Make one for the process, and clone it. It does nothing until it is first asked something;
/// that call blocks while it tries the back ends.
#[derive(Clone)]
pub struct Confiner(Arc<Shared>);

struct Shared {
    options: Options,
    environment: OnceLock<Environment>,
    /// Set once bubblewrap has failed to mount an overlay.
    lacks_overlays: AtomicBool,
    selection: Selection,
    watches: Watches,
    nested: Nested,
}

impl Confiner {
    pub fn new(options: Options) -> Self {
        let selection = Selection::new(options.backend);
        Self(Arc::new(Shared {
            options,
            environment: OnceLock::new(),
            lacks_overlays: AtomicBool::new(false),
            selection,
            watches: Watches::default(),
            nested: Nested::default(),
        }))
    }

    /// A `bwrap` inside a root is never run, so the back end can depend on the roots.
    pub fn report(&self, access: &Access) -> Report {
        self.choose(access).1
    }

    /// [`Shell::spawn`] enforces what it can either way, so ask this before each command, and get
    /// the user's approval if there is a gap.
    pub fn gap(&self, access: &Access) -> Option<Gap> {
        let report = self.report(access);
        match report.backend {
            Backend::Bubblewrap | Backend::Seatbelt => None,
            Backend::None => (!report.refuses_commands()).then_some(Gap::NoSandbox),
            Backend::Landlock => {
                // What `full-access` adds to the roots is allowed piece by piece, around these paths.
                let layout = Layout::of(&access.with_mode(access.mode().min(Mode::WorkspaceWrite)));
                let path = layout
                    .read_only
                    .iter()
                    .map(PathBuf::as_path)
                    .chain(layout.hidden_in_writable())
                    .next()?;
                let root = layout.outermost_writable(path)?;
                Some(Gap::Exposed { path: path.into(), root: root.to_owned() })
            }
        }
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

    pub fn settings(&self) -> &CommandSettings {
        &self.0.options.settings
    }

    pub fn environment(&self) -> &Environment {
        self.0.environment.get_or_init(|| Environment::of_host(&self.0.options))
    }

    pub(crate) fn lacks_overlays(&self) -> &AtomicBool {
        &self.0.lacks_overlays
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
