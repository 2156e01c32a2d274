//! Hot reload: a save rebuilds a `--plugin`, and the host swaps it in.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use sideroom_core::Host;
use sideroom_pack::Script;
use sideroom_protocol::{BuildState, Level, Notice, expand_home};
use tokio::sync::Notify;
use tokio::time::timeout;

use crate::builder::{Builder, Occasion};
use crate::project::{COMPONENT, Project};
use crate::script_watch::ScriptWatch;
use crate::sources::{self, LOCK_FILES, Snapshot, Stamp};

/// An editor's save is several writes. This much quiet ends it, unless the writes never stop.
pub const QUIET: Duration = Duration::from_millis(25);
const LONGEST_SAVE: Duration = Duration::from_secs(1);

/// Nothing tells who wrote a file during a build, so the build runs again. After this many builds
/// in a row, the writer is taken to be the build itself: sooner if the user has never saved that file.
const ROUNDS_FOR_OTHER_FILES: usize = 3;
const ROUNDS_FOR_SAVED_FILES: usize = 20;

/// Follows each `--plugin`, a folder or a file, for as long as the Tokio runtime lasts.
pub fn watch(host: Host) {
    let launched = host.inspector().launched_paths().to_vec();
    let paths = launched.iter().filter_map(|path| expand_home(path).canonicalize().ok());
    for source in paths.collect::<BTreeSet<_>>() {
        let started = match Script::at(&source) {
            Ok(Some(script)) => ScriptWatch::start(host.clone(), source.clone(), script)
                .map(|it| tokio::spawn(it.run())),
            _ => Watch::start(host.clone(), source.clone()).map(|it| tokio::spawn(it.run())),
        };
        if let Err(error) = started {
            warn_unwatched(&host, &source, &error);
        }
    }
}

struct Watch {
    host: Host,
    source: PathBuf,
    /// None where there is only a component.
    project: Option<Project>,
    component: PathBuf,
    watcher: RecommendedWatcher,
    stirred: Arc<Notify>,
    /// As they were at the last build and the last reload.
    sources: Snapshot,
    loaded: Option<Stamp>,
    /// Files that have changed while no build ran.
    saved: BTreeSet<PathBuf>,
    /// Files that each build writes.
    generated: BTreeSet<PathBuf>,
}

impl Watch {
    fn start(host: Host, source: PathBuf) -> notify::Result<Self> {
        let stirred = Arc::new(Notify::new());
        let stir = stirred.clone();
        // Reading the sources must not wake it.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let watcher = RecommendedWatcher::new(move |_| stir.notify_one(), config)?;
        let component = if source.is_dir() { source.join(COMPONENT) } else { source.clone() };
        let mut watch = Self {
            project: Project::compiled_at(source.clone()),
            sources: Snapshot::default(),
            loaded: None,
            saved: BTreeSet::new(),
            generated: BTreeSet::new(),
            host,
            source,
            component,
            watcher,
            stirred,
        };
        watch.follow_folders()?;
        (watch.sources, watch.loaded) = (watch.look(), watch.stamp());
        Ok(watch)
    }

    async fn run(mut self) {
        // It may have been saved while the host was starting.
        if self.project.as_ref().is_some_and(Project::is_stale) {
            self.rebuild().await;
        }
        loop {
            self.stirred.notified().await;
            let settling = async { while timeout(QUIET, self.stirred.notified()).await.is_ok() {} };
            let _ = timeout(LONGEST_SAVE, settling).await;
            if let Err(error) = self.follow_folders() {
                return warn_unwatched(&self.host, &self.source, &error);
            }
            let saved = self.take_changes();
            if !saved.is_empty() {
                self.generated.retain(|path| !saved.contains(path));
                self.saved.extend(saved);
                self.rebuild().await;
            } else if self.stamp().is_some_and(|stamp| Some(stamp) != self.loaded) {
                self.host.plugins().report_build(&self.source, BuildState::Building);
                self.finish(Ok(())).await;
            }
        }
    }

    /// Only a build of sources that held still goes live, so a save causes one reload.
    async fn rebuild(&mut self) {
        self.host.plugins().report_build(&self.source, BuildState::Building);
        let builder = Builder::new(self.host.inspector().home(), self.host.inspector().config());
        let project = Project { folder: self.source.clone() };
        let (mut rounds, mut rounds_of_others) = (0, 0);
        let built = loop {
            let built = builder.build(&project, Occasion::Automatic).await;
            let mut changed = self.take_changes();
            changed.retain(|it| {
                !self.generated.contains(it) && !LOCK_FILES.iter().any(|lock| it.ends_with(lock))
            });
            rounds += 1;
            rounds_of_others += usize::from(changed.is_disjoint(&self.saved));
            if changed.is_empty() {
                break built;
            }
            if rounds == ROUNDS_FOR_SAVED_FILES || rounds_of_others == ROUNDS_FOR_OTHER_FILES {
                self.take_as_generated(changed);
                break built;
            }
        };
        self.finish(built.map(drop)).await;
    }

    async fn finish(&mut self, built: Result<()>) {
        self.loaded = self.stamp();
        let reloaded = match built {
            Ok(()) => self.host.plugins().reload(&self.source).await,
            Err(error) => Err(error),
        };
        let state = reloaded
            .map_or_else(|error| BuildState::Failed(format!("{error:#}")), |_| BuildState::Done);
        self.host.plugins().report_build(&self.source, state);
    }

    fn take_as_generated(&mut self, files: BTreeSet<PathBuf>) {
        let names: Vec<_> = files.iter().map(|it| it.display().to_string()).collect();
        let text = format!(
            "{} changed during each build, which is taken to write it. If it does, add it to .gitignore; if not, save again.",
            names.join(", ")
        );
        self.host.inspector().show_notice(Notice::new(Level::Warning, text));
        self.generated.extend(files);
    }

    fn take_changes(&mut self) -> BTreeSet<PathBuf> {
        let now = self.look();
        let earlier = std::mem::replace(&mut self.sources, now);
        self.sources.changed_since(&earlier)
    }

    fn look(&self) -> Snapshot {
        self.project.as_ref().map(|project| Snapshot::of(&project.folder)).unwrap_or_default()
    }

    fn stamp(&self) -> Option<Stamp> {
        self.component.metadata().ok().as_ref().map(Stamp::of)
    }

    /// One by one, since a build's own folders are many. Each is watched anew, as it may have been
    /// replaced; where the component's is gone, the nearest one above tells of its return.
    fn follow_folders(&mut self) -> notify::Result<()> {
        let sources = self.project.iter().flat_map(|project| sources::walk(&project.folder));
        let folders = sources.filter(|it| it.file_type().is_some_and(|kind| kind.is_dir()));
        let nearest = self.component.ancestors().skip(1).find(|folder| folder.is_dir());
        for folder in folders.map(|it| it.into_path()).chain(nearest.map(Path::to_owned)) {
            match self.watcher.watch(&folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.read_dir().is_ok() => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

pub fn warn_unwatched(host: &Host, source: &Path, error: &notify::Error) {
    let text = format!("cannot watch {} ({error}); restart to load a change", source.display());
    host.inspector().show_notice(Notice::new(Level::Warning, text));
}
