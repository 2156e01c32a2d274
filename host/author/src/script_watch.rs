//! Hot reload for a script, which needs no build: it is read again as soon as a file is closed.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use sideroom_core::Host;
use sideroom_pack::Script;
use sideroom_protocol::{BuildState, Reload};
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::{Instant, timeout_at};

use crate::sources;
use crate::watch::{QUIET, warn_unwatched};

/// A file with one of these endings may be what a script has lacked so far.
const SOURCES: [&str; 9] = ["ts", "mts", "cts", "js", "mjs", "cjs", "py", "json", "toml"];

pub struct ScriptWatch {
    host: Host,
    source: PathBuf,
    script: Script,
    watcher: RecommendedWatcher,
    events: UnboundedReceiver<notify::Result<Event>>,
    files: BTreeSet<PathBuf>,
    /// Why the last save did not go live.
    failure: Option<String>,
}

impl ScriptWatch {
    pub fn start(host: Host, source: PathBuf, script: Script) -> notify::Result<Self> {
        let (sender, events) = unbounded_channel();
        let config =
            Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
        let watcher = RecommendedWatcher::new(move |event| drop(sender.send(event)), config)?;
        let mut watch =
            Self { host, source, script, watcher, events, files: BTreeSet::new(), failure: None };
        watch.follow_folders()?;
        Ok(watch)
    }

    pub async fn run(mut self) {
        // The first round finds a save that was made while the host was starting.
        loop {
            let outcome = self.host.plugins().reload(&self.source).await;
            // A save of several files is often broken until the last is written.
            if outcome.is_err() && self.changes_before(Instant::now() + QUIET).await {
                continue;
            }
            self.report(outcome);
            if let Err(error) = self.follow_folders() {
                return warn_unwatched(&self.host, &self.source, &error);
            }
            let Some(is_finished) = self.next_change().await else { return };
            if !is_finished {
                self.changes_before(Instant::now() + QUIET).await;
            }
            while self.events.try_recv().is_ok() {}
        }
    }

    fn report(&mut self, outcome: anyhow::Result<Reload>) {
        let is_same = matches!(outcome, Ok(Reload::Unchanged) | Err(_));
        let failure = outcome.err().map(|error| format!("{error:#}"));
        if !is_same || failure != self.failure {
            self.failure = failure.clone();
            self.host
                .plugins()
                .report_build(&self.source, failure.map_or(BuildState::Done, BuildState::Failed));
        }
    }

    /// Waits until a write is finished, or the deadline. Returns whether anything has changed.
    async fn changes_before(&mut self, deadline: Instant) -> bool {
        let mut has_changed = false;
        while let Ok(Some(is_finished)) = timeout_at(deadline, self.next_change()).await {
            has_changed = true;
            if is_finished {
                break;
            }
        }
        has_changed
    }

    /// Returns whether the file is known to be whole. Not every system tells that.
    async fn next_change(&mut self) -> Option<bool> {
        loop {
            // An error may mean that events were lost.
            let Ok(event) = self.events.recv().await? else { return Some(false) };
            if event.need_rescan() || event.paths.iter().any(|path| self.concerns(path)) {
                return Some(matches!(
                    event.kind,
                    EventKind::Access(AccessKind::Close(AccessMode::Write))
                        | EventKind::Modify(ModifyKind::Name(RenameMode::To | RenameMode::Both))
                ));
            }
        }
    }

    fn concerns(&self, path: &Path) -> bool {
        let is_source =
            || path.extension().is_some_and(|it| SOURCES.iter().any(|known| it == *known));
        let may_be_new_part = self.script.is_whole_folder || self.failure.is_some();
        self.files.contains(path)
            || *path == self.source
            || may_be_new_part && (is_source() || path.is_dir())
    }

    /// Each is watched anew, as it may have been replaced.
    fn follow_folders(&mut self) -> notify::Result<()> {
        self.files = self.host.plugins().script_files(&self.source).into_iter().collect();
        self.files.insert(self.script.folder.join(sideroom_pack::MANIFEST));
        let is_own = |folder: &&Path| {
            let inner = folder.strip_prefix(&self.script.folder).unwrap_or(folder);
            !inner.starts_with("node_modules") && !inner.starts_with(".build")
        };
        let mut folders: BTreeSet<PathBuf> =
            self.files.iter().filter_map(|it| it.parent()).filter(is_own).map(Into::into).collect();
        if self.script.is_whole_folder {
            folders.extend(
                sources::walk(&self.source).map(|it| it.into_path()).filter(|it| it.is_dir()),
            );
        }
        // The nearest one above tells of the return of a folder that is gone.
        folders.extend(self.source.ancestors().find(|it| it.is_dir()).map(Into::into));
        for folder in folders {
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.read_dir().is_ok() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}
