//! What one tool call may read and write.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use sideroom_api::{Mode, Root};
use sideroom_journal::{Coverage, TurnLog};

use crate::home::UserHome;
use crate::layout::Layout;
use crate::protocol::{Recording, Sandbox};
use crate::visibility::{Mark, Visibility};
use crate::{Cause, Denial, Ports, Protected, Temporary, git, guarded};

/// A mode and the roots that it applies to. Every path that goes in is canonical.
#[derive(Debug, Clone)]
pub struct Access {
    mode: Mode,
    /// The workspace comes first.
    roots: Vec<Root>,
    protected: Arc<Protected>,
    user_home: Arc<UserHome>,
    /// What the user has allowed of the hidden paths.
    readable: Vec<PathBuf>,
    visibility: OnceLock<Arc<Visibility>>,
    private_folder: Option<PathBuf>,
    temporary: Option<Temporary>,
    caches: Option<PathBuf>,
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
            user_home: protected.scan(),
            protected,
            readable: Vec::new(),
            visibility: OnceLock::new(),
            private_folder: None,
            temporary: None,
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

    /// Opens hidden paths, but none in Sideroom's home.
    pub fn with_readable(self, readable: Vec<PathBuf>) -> Self {
        Self { readable, visibility: OnceLock::new(), ..self }
    }

    /// Opens what is hidden only for lack of knowing what it is. What is known to hold secrets stays shut.
    pub fn with_only_protected_shut(self) -> Self {
        let mut visibility = Visibility::clone(self.visibility());
        visibility.retain(|_, mark| mark != Mark::Hidden);
        Self { visibility: Arc::new(visibility).into(), ..self }
    }

    /// Gives it a session's temporary folder, in place of one that ends with each shell. One that
    /// `is_fleeting` does not outlast the process.
    pub fn for_session(self, session: &str, is_fleeting: bool) -> Self {
        Self { temporary: Some(self.temporary_named(session, is_fleeting)), ..self }
    }

    /// Keeps commands' caches in this folder beneath Sideroom's home, and not in the temporary folder.
    pub fn with_caches(self, folder: PathBuf) -> Self {
        Self { caches: Some(folder), ..self }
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
    pub(crate) fn recording(&self, sandbox: &Sandbox, layout: &Layout) -> Option<Recording> {
        let log = self.journal.clone()?;
        let coverage = match (self.mode, sandbox) {
            (Mode::ReadOnly, Sandbox::None) => self.coverage(),
            (Mode::ReadOnly, _) => return None,
            _ => layout.coverage(self),
        };
        Some(Recording { log, coverage, is_job: self.is_for_job })
    }

    pub(crate) fn temporary_named(&self, name: &str, is_fleeting: bool) -> Temporary {
        let parents = self.protected.temporary_parents();
        // The user's own tree is the last resort.
        let parent = parents.iter().min_by_key(|parent| self.deepest_root(parent).is_some());
        let parent = parent.map_or(Path::new("/tmp/sideroom"), PathBuf::as_path);
        self.protected.temporary_in(parent, name, is_fleeting)
    }

    pub fn temporary(&self) -> Option<&Temporary> {
        self.temporary.as_ref()
    }

    /// The path that a command means by this one, if that is in the session's own `/tmp`.
    pub fn in_own_tmp(&self, path: &Path) -> Option<PathBuf> {
        let own = self
            .temporary
            .as_ref()
            .filter(|_| self.deepest_root(path).is_none())?
            .in_place_of(path)?;
        // Where commands can write the real one, new entries go there.
        (self.mode != Mode::FullAccess || own.ancestors().any(|it| self.is_top_of_own_entry(it)))
            .then_some(own)
    }

    fn is_top_of_own_entry(&self, path: &Path) -> bool {
        let slash_tmp = self.temporary.as_ref().map(Temporary::slash_tmp);
        path.parent() == slash_tmp.as_deref() && path.symlink_metadata().is_ok()
    }

    pub(crate) fn visibility(&self) -> &Arc<Visibility> {
        let work_out =
            || self.protected.visibility(&self.user_home, &self.roots, &self.readable).into();
        self.visibility.get_or_init(work_out)
    }

    pub(crate) fn user_home(&self) -> &UserHome {
        &self.user_home
    }

    pub(crate) fn caches(&self) -> Option<&Path> {
        self.caches.as_deref()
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
            .filter(|path| self.mode != Mode::ReadOnly && !self.visibility().bars(path))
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
        self.why_barred(path).map_or(Ok(()), |cause| Err(self.denial(path, cause)))
    }

    /// False if all beneath a folder may be read, so that a walk need not ask.
    pub fn bars_part_of(&self, folder: &Path) -> bool {
        let mut parents = self.protected.temporary_parents().iter();
        self.visibility().bars_part_of(folder) || parents.any(|parent| parent.starts_with(folder))
    }

    /// Returns the root that `path` is beneath: `/` if only `full-access` allows the write.
    pub fn check_write(&self, path: &Path) -> Result<&Path, Denial> {
        let root = self.root_for_writing(path).map_err(|cause| self.denial(path, cause))?;
        if self.mode != Mode::FullAccess && self.is_git_control(path) {
            return Err(self.denial(path, Cause::GitControl));
        }
        Ok(root)
    }

    /// Whether the user's own tools would later run this file, so that a change to it takes an approval.
    pub fn is_guarded(&self, path: &Path) -> bool {
        let root = self.deepest_root(path).filter(|_| self.mode != Mode::FullAccess);
        root.is_some_and(|root| {
            guarded::guarded_in(path, &root.path, self.protected.user_home(), false).is_some()
        })
    }

    fn why_barred(&self, path: &Path) -> Option<Cause> {
        let is_own = self.temporary.as_ref().is_some_and(|it| path.starts_with(it.folder()));
        let mut parents = self.protected.temporary_parents().iter();
        match self.visibility().mark(path) {
            _ if path.starts_with(self.protected.home()) => Some(Cause::Protected),
            _ if !is_own && parents.any(|parent| path.starts_with(parent)) => {
                Some(Cause::Protected)
            }
            Mark::Open => self.visibility().bars(path).then_some(Cause::Protected),
            Mark::Hidden | Mark::Protected => Some(Cause::Hidden),
        }
    }

    fn root_for_writing(&self, path: &Path) -> Result<&Path, Cause> {
        self.why_barred(path).map_or(Ok(()), Err)?;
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
