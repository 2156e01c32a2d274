//! Starts commands, and keeps a confined helper between them.

use std::collections::HashMap;
use std::fs::{DirBuilder, Permissions};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use sideroom_api::Mode;
use tempfile::TempDir;
use tokio::task::spawn_blocking;

use crate::connection::{Connection, Terms};
use crate::git::nested::{FULL_SEARCH, QUICK_SEARCH};
use crate::layout::Layout;
use crate::packages::Packages;
use crate::paths::is_folder;
use crate::protocol::{Launch, Request, Sandbox, Unsearched};
use crate::{Access, Command, Confiner, Process, Program, Reach, environment};

/// A short turn, or a short process, does not share its processors with the search.
const FULL_SEARCH_DELAY: Duration = Duration::from_secs(1);

/// Runs the commands of one turn, which share a private temporary folder.
///
/// A helper runs one command at a time, so that all of its descendants are that command's tree.
/// A [`Process`] owns its helper, and hands it back when the command ends.
pub struct Shell {
    confiner: Confiner,
    idle: Arc<Mutex<Option<Connection>>>,
    scratch: Mutex<Option<Arc<TempDir>>>,
    /// For each root that has been searched for repositories, whether all of them were found.
    searched: Mutex<HashMap<PathBuf, bool>>,
    first_command: OnceLock<SystemTime>,
}

impl Shell {
    pub(crate) fn new(confiner: Confiner) -> Self {
        Self {
            confiner,
            idle: Arc::default(),
            scratch: Mutex::default(),
            searched: Mutex::default(),
            first_command: OnceLock::new(),
        }
    }

    /// Returns once the command runs. Ask [`Confiner::gap`] first.
    pub async fn spawn(&self, access: &Access, command: Command) -> io::Result<Process> {
        let Command { line, workdir, reach } = command;
        self.start(access, reach, Launch::Line(line), workdir, None).await
    }

    /// As [`Shell::spawn`]. Given `streams`, its input, output and error, the [`Process`] gives no output.
    pub async fn spawn_program(
        &self,
        access: &Access,
        program: Program,
        streams: Option<[OwnedFd; 3]>,
    ) -> io::Result<Process> {
        let Program { path, arguments, environment, workdir, reach } = program;
        let launch =
            Launch::Program { path, arguments, environment, own_streams: streams.is_some() };
        self.start(access, reach, launch, workdir, streams).await
    }

    async fn start(
        &self,
        access: &Access,
        reach: Reach,
        launch: Launch,
        workdir: PathBuf,
        streams: Option<[OwnedFd; 3]>,
    ) -> io::Result<Process> {
        let sandbox = self.sandbox(access, reach)?;
        let scratch = self.scratch(access)?;
        // Only what exists can be hidden. If it cannot be made, it will hold nothing to hide.
        let _ = DirBuilder::new().recursive(true).mode(0o700).create(access.protected().home());

        let (nested, unsearched) = self.nested_repositories(access, &sandbox).await?;
        let mut layout = Layout::for_command(access, reach, scratch.path(), &nested);
        let recording = access.recording(&sandbox, &layout, scratch.path()).map(Box::new);
        let caches = access.caches().filter(|_| sandbox != Sandbox::None);
        let packages = caches.map(|it| Packages::plan(it, &sandbox, scratch.path(), &mut layout));
        let watches = self.confiner.watches().begin(&sandbox, &layout)?;
        let terms = Terms { identities: layout.identities(), sandbox, layout, packages };

        let idle = self.idle.lock().take();
        let mut connection = match idle.and_then(|idle| idle.reuse_for(&terms)) {
            Some(kept) => kept,
            None => {
                let mut variables =
                    environment::for_commands(self.confiner.secret_env(), scratch.path());
                if let Some(packages) = &terms.packages {
                    packages.set_up(access, scratch.path(), &mut variables)?;
                }
                Connection::open(terms, variables.into_iter().collect(), scratch).await?
            }
        };
        connection
            .request_run(&Request::Run { launch, workdir, recording, unsearched }, streams)
            .await?;
        Process::start(connection, watches, Arc::downgrade(&self.idle)).await
    }

    /// Those that are known, and the roots that may hold others. Each root is searched once in a shell's life.
    async fn nested_repositories(
        &self,
        access: &Access,
        sandbox: &Sandbox,
    ) -> io::Result<(Vec<PathBuf>, Option<Unsearched>)> {
        if *sandbox == Sandbox::None || access.mode() == Mode::FullAccess {
            return Ok((Vec::new(), None));
        }
        let since = *self.first_command.get_or_init(SystemTime::now);
        let (roots, mut unsearched) = (access.writable_roots(), Vec::new());
        for &root in &roots {
            let known = self.searched.lock().get(root).copied();
            let is_whole = match known {
                Some(is_whole) => is_whole,
                None => self.search(access, root, since).await?,
            };
            self.searched.lock().insert(root.to_owned(), is_whole);
            unsearched.extend((!is_whole).then(|| root.to_owned()));
        }
        let unsearched =
            (!unsearched.is_empty()).then_some(Unsearched { roots: unsearched, since });
        Ok((self.confiner.nested().known_in(&roots), unsearched))
    }

    /// Returns whether it has found them all.
    async fn search(&self, access: &Access, root: &Path, since: SystemTime) -> io::Result<bool> {
        let search = |most_names| {
            let (confiner, root) = (self.confiner.clone(), root.to_owned());
            move || confiner.nested().search(&root, most_names, since)
        };
        // A runner that can broker sockets has a listener.
        let is_watched = cfg!(target_os = "linux") && self.confiner.report(access).own_sockets;
        let is_whole =
            spawn_blocking(search(if is_watched { QUICK_SEARCH } else { FULL_SEARCH })).await?;
        if is_watched && !is_whole {
            let full_search = search(FULL_SEARCH);
            tokio::spawn(async {
                tokio::time::sleep(FULL_SEARCH_DELAY).await;
                spawn_blocking(full_search).await
            });
        }
        Ok(is_whole)
    }

    fn sandbox(&self, access: &Access, reach: Reach) -> io::Result<Sandbox> {
        if reach == Reach::Unconfined {
            return Ok(Sandbox::None);
        }
        let (sandbox, report) = self.confiner.choose(access);
        if report.refuses_commands() {
            return Err(io::Error::other(format!("confinement: {report}")));
        }
        Ok(sandbox)
    }

    fn scratch(&self, access: &Access) -> io::Result<Arc<TempDir>> {
        let mut kept = self.scratch.lock();
        if let Some(scratch) = kept.as_ref().filter(|scratch| is_folder(scratch.path())) {
            return Ok(scratch.clone());
        }
        Ok(kept.insert(Arc::new(make_scratch(access)?)).clone())
    }
}

fn make_scratch(access: &Access) -> io::Result<TempDir> {
    let mut parents: Vec<PathBuf> = [std::env::temp_dir(), "/tmp".into(), "/var/tmp".into()]
        .iter()
        .filter_map(|parent| parent.canonicalize().ok())
        .filter(|parent| !access.protected().contains(parent))
        .collect();
    // The user's own tree is the last resort.
    parents.sort_by_key(|parent| access.deepest_root(parent).is_some());
    let mut builder = tempfile::Builder::new();
    builder.prefix("sideroom-").permissions(Permissions::from_mode(0o700));
    let mut cause = io::Error::from(io::ErrorKind::NotFound);
    for parent in parents {
        match builder.tempdir_in(parent) {
            Ok(scratch) => return Ok(scratch),
            Err(error) => cause = error,
        }
    }
    Err(io::Error::other(format!(
        "cannot make a temporary folder for commands: {cause}; set TMPDIR to a writable folder"
    )))
}
