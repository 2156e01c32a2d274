//! Keeps the runtime in step with what is installed and chosen, whichever process has changed that.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use include_dir::{Dir, include_dir};
use parking_lot::Mutex;
use serde_json::json;
use sideroom_api::{Error, Level, Limits, PluginId, Result};
use sideroom_runtime::{LoadError, Package, Runtime, SettingValues};
use sideroom_store::Store;

use crate::Setup;
use crate::candidate::FOUND;
use crate::document::Document;
use crate::folder::{Choices, Index, PluginFolder, Record, Release};
use crate::news::News;
use crate::removals::Removals;

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../bundle/guests");
pub const BUNDLED_ORIGIN: &str = "bundled";

/// How soon a call is stopped whose plugin another process has disabled or removed.
const FOLLOW_INTERVAL: Duration = Duration::from_secs(1);

pub struct Loader {
    pub(crate) runtime: Runtime,
    pub(crate) store: Arc<Store>,
    pub(crate) folder: PluginFolder,
    pub(crate) workspace: Option<PathBuf>,
    pub(crate) limits: Limits,
    pub(crate) news: News,
    pub(crate) loaded: Mutex<Loaded>,
    pub(crate) removals: Arc<Removals>,
    configured: BTreeMap<String, SettingValues>,
}

/// The plugins folder as it was last read, and what the runtime has been given.
pub struct Loaded {
    pub index: Document<Index>,
    pub choices: Document<Choices>,
    pub plugins: HashMap<PluginId, Live>,
    /// What each plugin of `--plugin` has been granted, at launch and by consent since.
    pub granted_at_launch: HashMap<PluginId, BTreeSet<String>>,
    /// Why the last refresh failed, which the user has been told.
    damage: Option<Error>,
}

pub struct Live {
    pub package: Package,
    pub settings: SettingValues,
    /// None for one that is bundled or given with `--plugin`.
    pub release: Option<Release>,
    /// Why a stand-in has been loaded in its place.
    pub failure: Option<String>,
}

impl Loaded {
    /// Reads the files that have changed, and returns whether any had.
    pub fn refresh(&mut self) -> Result<bool> {
        let (index, choices) = (self.index.refresh(), self.choices.refresh());
        Ok(index? | choices?)
    }

    /// A stored choice that this version has no use for is kept, for a rollback, and left out.
    pub fn chosen_for(&self, package: &Package) -> SettingValues {
        let manifest = package.manifest();
        let Some(chosen) = self.choices.value.get(package.id().as_str()) else {
            return SettingValues::new();
        };
        let plain = chosen.settings.iter().filter(|(key, _)| manifest.settings.contains_key(*key));
        let secret = chosen.secrets.iter().filter(|(key, _)| manifest.secrets.contains_key(*key));
        let fitting =
            plain.chain(secret).filter(|(key, value)| manifest.check_setting(key, value).is_ok());
        fitting.map(|(key, value)| (key.clone(), value.clone())).collect()
    }

    pub fn record(&self, id: &PluginId) -> Option<&Record> {
        self.index.value.iter().find(|record| record.id() == *id)
    }
}

impl Loader {
    pub(crate) fn start(
        setup: Setup<'_>,
        folder: PluginFolder,
        removals: Arc<Removals>,
    ) -> anyhow::Result<Self> {
        let Setup { workspace, configured, limits, runtime, store, observer, .. } = setup;
        let (index, choices) =
            (Document::at(folder.index_file()), Document::at(folder.choices_file()));
        let (plugins, granted_at_launch, damage) = Default::default();
        let loaded = Mutex::new(Loaded { index, choices, plugins, granted_at_launch, damage });
        runtime.set_disabled(store.disabled_plugins()?);
        let loader = Self {
            runtime,
            store,
            folder,
            workspace,
            limits,
            news: News(observer),
            loaded,
            removals,
            configured,
        };
        let mut loaded = loader.loaded.lock();
        // With a damaged index, nobody knows which guards are missing.
        loaded.refresh()?;
        for file in BUNDLED.files() {
            loader.add(&mut loaded, Package::new(file.contents(), BUNDLED_ORIGIN)?, None)?;
        }
        loader.follow_index(&mut loaded);
        drop(loaded);
        Ok(loader)
    }

    /// Follows what any process has installed, removed, configured or turned on or off.
    pub fn refresh(&self) -> Result<()> {
        let mut loaded = self.loaded.lock();
        let is_switched = self.runtime.set_disabled(self.store.disabled_plugins()?);
        let read = loaded.refresh();
        let told = std::mem::replace(&mut loaded.damage, read.clone().err());
        if let Some(damage) = loaded.damage.as_ref().filter(|it| told.as_ref() != Some(*it)) {
            self.news.tell(Level::Error, &format!("The plugins stay as they were: {damage}"));
        }
        if is_switched || read != Ok(false) {
            self.follow_index(&mut loaded);
        }
        if is_switched || read == Ok(true) {
            tracing::info!("the plugins have changed");
            self.news.lists_changed();
        }
        Ok(())
    }

    /// Follows other processes between the user's actions too, when only timers and waiting calls run.
    pub(crate) async fn keep_following(loader: Weak<Self>) {
        loop {
            tokio::time::sleep(FOLLOW_INTERVAL).await;
            let Some(loader) = loader.upgrade() else { return };
            // If the database cannot be read, the next action says why.
            let _ = loader.refresh();
        }
    }

    /// What the user has chosen for a plugin, over its table in config.toml.
    pub(crate) fn settings_of(&self, loaded: &Loaded, package: &Package) -> SettingValues {
        let mut settings = self.configured_for(loaded, package);
        settings.extend(loaded.chosen_for(package));
        settings
    }

    /// What a plugin gets of its table in config.toml.
    pub(crate) fn configured_for(&self, loaded: &Loaded, package: &Package) -> SettingValues {
        let (id, manifest) = (package.id(), package.manifest());
        let mut settings = self.configured.get(&manifest.name).cloned().unwrap_or_default();
        // What was granted as a secret does not become readable by being declared a setting.
        let mut granted = loaded.granted_at_launch.get(&id).cloned().unwrap_or_default();
        granted.extend(loaded.record(&id).into_iter().flat_map(|record| record.granted.clone()));
        settings.retain(|key, _| {
            let as_secret = format!("secret:{key}:");
            manifest.secrets.contains_key(key)
                || !granted.iter().any(|it| it.starts_with(&as_secret))
        });
        // config.toml goes by name alone, which a stranger's repository can borrow.
        if id.origin().starts_with(FOUND) {
            settings.clear();
        }
        settings
    }

    /// Adds and removes the installed plugins. No component is read or compiled until it is needed.
    fn follow_index(&self, loaded: &mut Loaded) {
        let records = self.records_here(loaded);
        let is_gone = |id: &PluginId, live: &mut Live| {
            live.release.is_some() && records.iter().all(|record| record.id() != *id)
        };
        for (id, _) in loaded.plugins.extract_if(is_gone) {
            self.runtime.remove(&id);
            // The change is queued, whether or not anyone waits for it.
            drop(self.store.write(move |writer| writer.erase_plugin_in_memory(&id)));
        }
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
    pub(crate) fn records_here(&self, loaded: &Loaded) -> Vec<Record> {
        let here = self.workspace.as_deref();
        loaded.index.value.iter().filter(|it| it.runs_in(here)).cloned().collect()
    }

    /// Adds each plugin again whose settings have changed. Running calls keep the old ones.
    pub(crate) fn apply_settings(&self, loaded: &mut Loaded) {
        let outdated = loaded.plugins.values().filter(|live| {
            live.failure.is_none() && live.settings != self.settings_of(loaded, &live.package)
        });
        let outdated: Vec<_> =
            outdated.map(|it| (it.package.clone(), it.release.clone())).collect();
        for (package, release) in outdated {
            if let Err(error) = self.add(loaded, package, release) {
                self.news.tell(Level::Warning, &format!("The old settings stay: {error}"));
            }
        }
    }

    fn add(
        &self,
        loaded: &mut Loaded,
        package: Package,
        release: Option<Release>,
    ) -> Result<(), LoadError> {
        let settings = self.settings_of(loaded, &package);
        self.removals.note_loaded(package.id(), release.is_some());
        self.runtime.add(package.clone(), settings.clone())?;
        loaded.plugins.insert(package.id(), Live { package, settings, release, failure: None });
        Ok(())
    }

    fn load_record(&self, loaded: &mut Loaded, record: &Record) {
        let (folder, release) = (self.folder.clone(), record.current.clone());
        let package = lazy(&record.current, &record.origin, move || folder.component(&release));
        let added = package.and_then(|it| self.add(loaded, it, Some(record.current.clone())));
        let Err(LoadError { cause, .. }) = added else { return };
        let known = loaded.plugins.get(&record.id()).and_then(|live| live.failure.as_ref());
        if known != Some(&cause)
            && self.store.disabled_plugins().is_ok_and(|it| !it.contains(&record.id()))
        {
            self.news.tell(
                Level::Warning,
                &format!("The plugin {} does not load: {cause}", record.name),
            );
        }
        let Ok(package) = stand_in(record, cause.clone()) else { return };
        if self.runtime.add(package.clone(), SettingValues::new()).is_ok() {
            let release = Some(record.current.clone());
            let live =
                Live { package, settings: SettingValues::new(), release, failure: Some(cause) };
            loaded.plugins.insert(record.id(), live);
        }
    }
}

pub fn lazy(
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
