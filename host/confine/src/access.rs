//! What one tool call may read and write.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sideroom_api::{Mode, Root};
use sideroom_journal::{Coverage, TurnLog};

use crate::layout::Layout;
use crate::protocol::{Recording, Sandbox};
use crate::{Caches, Ports, Protected, git};

/// A mode and the roots that it applies to. Every path that goes in is canonical.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Access {
    mode: Mode,
    /// The workspace comes first.
    roots: Vec<Root>,
    protected: Arc<Protected>,
    private_folder: Option<PathBuf>,
    caches: Option<Caches>,
    ports: Ports,
    journal: Option<TurnLog>,
    is_for_job: bool,
}

impl Access {
    pub fn new(
        mode: Mode,
        workspace: PathBuf,
        extra: Vec<Root>,
        protected: Arc<Protected>,
    ) -> Self {
        let mut roots = extra;
        roots.insert(0, Root { path: workspace, writable: true });
        Self {
            mode,
            roots,
            protected,
            private_folder: None,
            caches: None,
            ports: Ports::default(),
            journal: None,
            is_for_job: false,
        }
    }

    pub fn with_mode(&self, mode: Mode) -> Self {
        Self { mode, ..self.clone() }
    }

    /// Lets commands, in any mode, read and write a folder beneath Sideroom's home. The rest of the
    /// home stays shut.
    pub fn with_private_folder(self, folder: PathBuf) -> Self {
        Self { private_folder: Some(folder), ..self }
    }

    /// Sets cargo, npm and pip up for confined commands.
    pub fn with_caches(self, caches: Caches) -> Self {
        Self { caches: Some(caches), ..self }
    }

    /// The caller gets the user's approval for them.
    pub fn with_ports(self, ports: Ports) -> Self {
        Self { ports, ..self }
    }

    /// Has what commands change recorded in this log. A job runs beside other work, so its changes
    /// cannot be found by comparing.
    pub fn with_journal(self, journal: Option<TurnLog>, is_for_job: bool) -> Self {
        Self { journal, is_for_job, ..self }
    }

    /// What the journal may read and write for this access, or would once a change was approved.
    pub fn coverage(&self) -> Coverage {
        Layout::of(&self.with_mode(self.mode.max(Mode::WorkspaceWrite))).coverage(self)
    }

    /// For a command that runs under `layout`. None if it has no journal, or can change nothing.
    pub(crate) fn recording(
        &self,
        sandbox: &Sandbox,
        layout: &Layout,
        scratch: &Path,
    ) -> Option<Recording> {
        let log = self.journal.clone()?;
        let mut coverage = match (self.mode, sandbox) {
            (Mode::ReadOnly, Sandbox::None) => self.coverage(),
            (Mode::ReadOnly, _) => return None,
            _ => layout.coverage(self),
        };
        coverage.barred.push(scratch.into());
        Some(Recording { log, coverage, is_job: self.is_for_job })
    }

    pub(crate) fn caches(&self) -> Option<&Caches> {
        self.caches.as_ref()
    }

    pub(crate) fn ports(&self) -> &Ports {
        &self.ports
    }

    pub(crate) fn private_folder(&self) -> Option<&Path> {
        self.private_folder.as_deref()
    }

    pub fn mode(&self) -> Mode {
        self.mode
    }

    pub fn workspace(&self) -> &Path {
        &self.roots[0].path
    }

    /// The workspace, then the extra roots, whatever the mode allows in them.
    pub fn roots(&self) -> &[Root] {
        &self.roots
    }

    pub fn protected(&self) -> &Protected {
        &self.protected
    }

    /// The workspace comes first. `read-only` has none; `full-access` can write outside them too.
    pub fn writable_roots(&self) -> Vec<&Path> {
        // A root is the deepest for its own path, so only one with the same path can overrule it.
        let read_only = self.roots.iter().filter(|root| !root.writable);
        let mut decided: HashSet<_> = read_only.map(|root| root.path.as_path()).collect();
        let paths = self.roots.iter().map(|root| root.path.as_path());
        paths
            .filter(|path| self.mode != Mode::ReadOnly && !self.protected.contains(path))
            .filter(|path| decided.insert(path))
            .collect()
    }

    /// As a sentence for the model, without its full stop.
    pub fn describe_writable_roots(&self) -> String {
        let roots = Vec::from_iter(self.writable_roots().into_iter().map(Path::to_string_lossy));
        if roots.is_empty() {
            return "No root is writable".into();
        }
        format!("Writable roots: {}", roots.join(", "))
    }

    pub fn check_read(&self, path: &Path) -> Result<(), Denial> {
        if self.protected.contains(path) {
            return Err(self.denial(path, Cause::Protected));
        }
        Ok(())
    }

    /// Returns the root that `path` is beneath: `/` if only `full-access` allows the write.
    pub fn check_write(&self, path: &Path) -> Result<&Path, Denial> {
        let root = self.root_for_writing(path).map_err(|cause| self.denial(path, cause))?;
        if self.mode != Mode::FullAccess && self.is_git_control(path) {
            return Err(self.denial(path, Cause::GitControl));
        }
        Ok(root)
    }

    fn root_for_writing(&self, path: &Path) -> Result<&Path, Cause> {
        if self.protected.contains(path) {
            return Err(Cause::Protected);
        }
        if self.mode == Mode::ReadOnly {
            return Err(Cause::ReadOnlyMode);
        }
        match self.deepest_root(path) {
            Some(root) if root.writable => Ok(&root.path),
            Some(root) => Err(Cause::ReadOnlyRoot(root.path.clone())),
            None if self.mode == Mode::FullAccess => Ok(Path::new("/")),
            None => Err(Cause::OutsideRoots),
        }
    }

    /// Of two roots with one path, the read-only one decides.
    pub(crate) fn deepest_root(&self, path: &Path) -> Option<&Root> {
        self.roots
            .iter()
            .filter(|root| path.starts_with(&root.path))
            .max_by_key(|root| (root.path.components().count(), !root.writable))
    }

    fn is_git_control(&self, path: &Path) -> bool {
        let roots = self.roots.iter().map(|root| root.path.as_path());
        let trees = roots.chain([path]).flat_map(Path::ancestors);
        git::is_named_like_a_control(path)
            || git::controls_of(trees).iter().any(|control| path.starts_with(control))
    }

    fn denial(&self, path: &Path, cause: Cause) -> Denial {
        Denial { path: path.to_owned(), cause, writable_roots: self.describe_writable_roots() }
    }
}

/// Why a path may not be touched.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Denial {
    path: PathBuf,
    pub cause: Cause,
    writable_roots: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Cause {
    /// No mode lifts this one.
    Protected,
    ReadOnlyMode,
    ReadOnlyRoot(PathBuf),
    OutsideRoots,
    GitControl,
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "access to {} is denied: ", self.path.display())?;
        match &self.cause {
            Cause::Protected => {
                write!(f, "Sideroom's home and credentials can be neither read nor written")
            }
            Cause::ReadOnlyMode => write!(f, "the session is read-only"),
            Cause::ReadOnlyRoot(root) => write!(f, "the folder {} is read-only", root.display()),
            Cause::OutsideRoots => write!(f, "it is outside the writable roots"),
            Cause::GitControl => {
                write!(f, "git's hooks and configuration are read-only; the user can change them")
            }
        }?;
        write!(f, ". {}", self.writable_roots)
    }
}

impl std::error::Error for Denial {}
