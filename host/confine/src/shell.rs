//! Starts commands, and keeps a confined helper between them.

use std::collections::HashMap;
use std::fs::DirBuilder;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use sideroom_api::Mode;
use tokio::task::spawn_blocking;

use crate::connection::{Connection, Terms};
use crate::git::nested::{FULL_SEARCH, QUICK_SEARCH};
use crate::layout::{Layout, Tmp};
use crate::protocol::{Launch, Request, Sandbox, Unsearched};
use crate::startup::start_helper;
use crate::temporary::{Fleeting, TMP, UserEntries};
use crate::{Access, Command, Confiner, Process, Program, Reach};

/// A short turn, or a short process, does not share its processors with the search.
const FULL_SEARCH_DELAY: Duration = Duration::from_secs(1);

/// Runs the commands of one turn.
///
/// A helper runs one command at a time, so that all of its descendants are that command's tree.
/// A [`Process`] owns its helper, and hands it back when the command ends.
pub struct Shell {
    confiner: Confiner,
    idle: Arc<Mutex<Option<Connection>>>,
    /// For commands whose access has no session.
    temporary: OnceLock<Arc<Fleeting>>,
    in_tmp: Mutex<UserEntries>,
    /// For each root that has been searched for repositories, whether all of them were found.
    searched: Mutex<HashMap<PathBuf, bool>>,
    first_command: OnceLock<SystemTime>,
}

impl Shell {
    pub(crate) fn new(confiner: Confiner) -> Self {
        Self {
            confiner,
            idle: Arc::default(),
            temporary: OnceLock::new(),
            in_tmp: Mutex::default(),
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
        let own = || Fleeting(access.temporary_named(&fastrand::u128(..).to_string(), true)).into();
        let temporary = access.temporary().unwrap_or_else(|| &self.temporary.get_or_init(own).0);
        // Only what exists can be hidden. If it cannot be made, it will hold nothing to hide.
        let _ = DirBuilder::new().recursive(true).mode(0o700).create(access.protected().home());

        let (nested, unsearched) = self.nested_repositories(access, &sandbox).await?;
        let is_confined = sandbox != Sandbox::None && access.mode() != Mode::FullAccess;
        let has_own_tmp = is_confined && access.deepest_root(TMP.as_ref()).is_none();
        let is_mounted = has_own_tmp && matches!(sandbox, Sandbox::Bubblewrap { .. });
        let (_hold, loan) =
            (temporary.hold()?, (!is_mounted).then(|| temporary.lend()).transpose()?);
        let mut layout = Layout::for_command(access, reach, temporary, &nested);
        let has_broker = is_confined && self.is_watched(access);
        let mut identities = Vec::new();
        if is_mounted {
            let values = self.confiner.environment().values();
            let chosen = self.in_tmp.lock().for_command(&launch.text(), values, &layout, temporary);
            identities.extend(chosen.values());
            let users_workdir = Some(&*workdir).filter(|it| temporary.in_place_of(it).is_none());
            let roots = access.roots().iter().map(|root| root.path.as_path());
            layout.mount_tmp(chosen.into_keys(), roots.chain(users_workdir));
        } else if has_own_tmp && has_broker {
            layout.tmp = Tmp::Lent;
        }
        if is_confined && !has_broker {
            layout.guard_as_controls();
        }
        let recording = access.recording(&sandbox, &layout).map(Box::new);
        let watches = self.confiner.watches().begin(&sandbox, &layout)?;
        identities.extend(layout.identities());
        let caches = access.caches().map(Path::to_owned);
        let terms = Terms { identities, sandbox, layout, caches, has_broker };

        let idle = self.idle.lock().take();
        let mut connection = match idle.and_then(|idle| idle.reuse_for(&terms)) {
            Some(kept) => kept,
            None => start_helper(&self.confiner, access, temporary, terms).await?,
        };
        connection
            .request_run(&Request::Run { launch, workdir, recording, unsearched }, streams)
            .await?;
        Process::start(
            connection,
            watches,
            (loan, self.temporary.get().cloned()),
            Arc::downgrade(&self.idle),
        )
        .await
    }

    /// Whether the keeper hears of commands' calls, and the runner can make their connections.
    fn is_watched(&self, access: &Access) -> bool {
        cfg!(target_os = "linux") && self.confiner.report(access).own_sockets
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
        let is_watched = self.is_watched(access);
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
}
