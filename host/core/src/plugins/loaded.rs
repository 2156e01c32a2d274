//! Keeps the runtime in step with the store, whichever process has changed it.

use std::collections::HashMap;

use serde_json::json;
use sideroom_api::{Level, PluginId, Result};
use sideroom_runtime::{LoadError, Package, Settings};

use super::document::Document;
use super::store::{Choices, Index, Record, Release, Store};
use crate::Host;

/// The store as it was last read, and what the runtime has been given.
pub(super) struct Loaded {
    pub index: Document<Index>,
    pub choices: Document<Choices>,
    pub plugins: HashMap<PluginId, Live>,
}

pub(super) struct Live {
    pub package: Package,
    pub settings: Settings,
    /// None for one that is bundled or given with `--plugin`.
    pub release: Option<Release>,
    /// Why a stand-in has been loaded in its place.
    pub failure: Option<String>,
}

impl Loaded {
    pub fn new(store: &Store) -> Self {
        Self {
            index: Document::at(store.index_file()),
            choices: Document::at(store.choices_file()),
            plugins: HashMap::new(),
        }
    }

    /// Returns whether the store has changed.
    pub fn refresh(&mut self) -> Result<bool> {
        let (index, choices) = (self.index.refresh(), self.choices.refresh());
        Ok(index? | choices?)
    }

    pub fn record(&self, id: &PluginId) -> Option<&Record> {
        self.index.value.iter().find(|record| record.id() == *id)
    }
}

impl Host {
    /// Nothing is read or compiled until a plugin is needed.
    pub(super) fn follow_store(&self, loaded: &mut Loaded) {
        let records = self.records_here(loaded);
        let is_gone = |id: &PluginId, live: &mut Live| {
            live.release.is_some() && records.iter().all(|record| record.id() != *id)
        };
        loaded.plugins.extract_if(is_gone).for_each(|(id, _)| self.runtime.remove(&id));
        for record in &records {
            let is_current = |live: &Live| {
                live.failure.is_none()
                    && live.release.as_ref().is_none_or(|it| *it == record.current)
            };
            if !loaded.plugins.get(&record.id()).is_some_and(is_current) {
                self.load_record(loaded, record);
            }
        }
        self.apply_settings(loaded);
    }

    /// The installed plugins that this process runs.
    pub(super) fn records_here(&self, loaded: &Loaded) -> Vec<Record> {
        let here = self.plugins.workspace.get().map(|path| path.as_path());
        loaded.index.value.iter().filter(|it| it.runs_in(here)).cloned().collect()
    }

    /// Adds each plugin again whose settings have changed. Running calls keep the old ones.
    pub(super) fn apply_settings(&self, loaded: &mut Loaded) {
        let outdated = loaded.plugins.values().filter(|live| {
            live.failure.is_none() && live.settings != self.settings_of(loaded, &live.package)
        });
        let outdated: Vec<_> =
            outdated.map(|it| (it.package.clone(), it.release.clone())).collect();
        for (package, release) in outdated {
            if let Err(error) = self.add(loaded, package, release) {
                self.tell(Level::Warning, &format!("The old settings stay: {error}"));
            }
        }
    }

    pub(super) fn add(
        &self,
        loaded: &mut Loaded,
        package: Package,
        release: Option<Release>,
    ) -> Result<(), LoadError> {
        let settings = self.settings_of(loaded, &package);
        self.runtime.add(package.clone(), settings.clone())?;
        loaded.plugins.insert(package.id(), Live { package, settings, release, failure: None });
        Ok(())
    }

    fn load_record(&self, loaded: &mut Loaded, record: &Record) {
        let (store, release) = (self.plugins.store.clone(), record.current.clone());
        let package = lazy(&record.current, &record.origin, move || store.component(&release));
        let added = package.and_then(|it| self.add(loaded, it, Some(record.current.clone())));
        let Err(LoadError { cause, .. }) = added else { return };
        let known = loaded.plugins.get(&record.id()).and_then(|live| live.failure.as_ref());
        if known != Some(&cause)
            && self.agent.disabled_plugins().is_ok_and(|it| !it.contains(&record.id()))
        {
            self.tell(
                Level::Warning,
                &format!("The plugin {} does not load: {cause}", record.name),
            );
        }
        let Ok(package) = stand_in(record, cause.clone()) else { return };
        if self.runtime.add(package.clone(), Settings::new()).is_ok() {
            let release = Some(record.current.clone());
            let live = Live { package, settings: Settings::new(), release, failure: Some(cause) };
            loaded.plugins.insert(record.id(), live);
        }
    }
}

pub(super) fn lazy(
    release: &Release,
    origin: &str,
    read: impl Fn() -> Result<Vec<u8>, String> + Send + Sync + 'static,
) -> Result<Package, LoadError> {
    Package::lazy(&release.manifest, origin, release.digest.trim_start_matches("sha256:"), read)
}

/// Takes the place of a plugin that does not load. It claims only what that one guards, and fails
/// each such call, so the guard stays shut until the user mends, disables or removes it.
fn stand_in(record: &Record, cause: String) -> Result<Package, LoadError> {
    let Release { version, guarded_tools, guards_roots, .. } = &record.current;
    let hooks = (!guarded_tools.is_empty()).then_some("tool-hooks");
    let permissions: Vec<_> = hooks.into_iter().chain(guards_roots.then_some("roots")).collect();
    let [name, version, permissions, tools] =
        [json!(record.name), json!(version), json!(permissions), json!(guarded_tools)];
    let manifest = format!(
        "name = {name}\nversion = {version}\npermissions = {permissions}\nbefore-tool = {tools}"
    );
    let digest = sideroom_sources::digest(manifest.as_bytes());
    let release = Release { manifest, digest, ..record.current.clone() };
    lazy(&release, &record.origin, move || Err(cause.clone()))
}
