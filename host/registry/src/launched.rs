//! The plugins of `--plugin`: granted what they ask for at launch, and swapped on each rebuild.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, anyhow, ensure};
use parking_lot::Mutex;
use sideroom_api::{Level, PluginId, expand_home};
use sideroom_protocol::{BuildState, ConsentReason, Reload, listed_grants};
use sideroom_runtime::{LoadError, Package};

use crate::loader::{Live, Loader};
use crate::pending::{Held, PendingConsents, consent_for, ungranted};

pub struct LaunchedPlugins {
    loader: Arc<Loader>,
    pending: Arc<PendingConsents>,
    by_source: Mutex<HashMap<PathBuf, Launched>>,
    script_files: Mutex<HashMap<PathBuf, Vec<PathBuf>>>,
}

struct Launched {
    id: PluginId,
    digest: blake3::Hash,
    build: Option<BuildState>,
}

impl LaunchedPlugins {
    pub(crate) fn new(loader: Arc<Loader>, pending: Arc<PendingConsents>) -> Self {
        Self { loader, pending, by_source: Mutex::default(), script_files: Mutex::default() }
    }

    pub(crate) async fn launch(&self, path: &Path) -> anyhow::Result<()> {
        let source = canonical(path)?;
        let package = self.read_source(&source).await?;
        let (id, manifest) = (package.id(), package.manifest());
        let (name, version) = (&manifest.name, &manifest.version);
        let report = match listed_grants(&manifest.requested_grants()) {
            _ if self.loader.store.disabled_plugins()?.contains(&id) => format!(
                "{name} is disabled; run `sideroom plugin enable {name} --plugin {}`",
                path.display()
            ),
            grants if grants.is_empty() => format!("Loaded {name} {version}, with no permissions."),
            grants => format!("Loaded {name} {version}, and granted it:{grants}"),
        };
        self.swap_in(&source, package).await?;
        self.loader.news.tell(Level::Info, &report);
        Ok(())
    }

    /// Reads a `--plugin` file or folder again, checks it and swaps it in. After
    /// an error, the old version still answers.
    pub async fn reload(&self, source: &Path) -> anyhow::Result<Reload> {
        let _in_order = self.pending.in_order.lock().await;
        let source = canonical(source)?;
        let package = self.read_source(&source).await?;
        let is_live = {
            let launched = self.by_source.lock();
            let live = launched
                .get(&source)
                .ok_or_else(|| anyhow!("{} was not loaded with --plugin", source.display()))?;
            ensure!(
                live.id == package.id(),
                "the plugin {} is now named {}, which makes it another plugin; restart Sideroom to load it",
                live.id.name(),
                package.manifest().name
            );
            live.digest == blake3::hash(package.bytes())
        };
        let granted = self.loader.loaded.lock().granted_at_launch.get(&package.id()).cloned();
        let grants = ungranted(package.manifest(), &granted.unwrap_or_default());
        self.pending.withdraw(&package.id());
        if is_live {
            return Ok(Reload::Unchanged);
        }
        if grants.is_empty() {
            self.swap_in(&source, package).await?;
            self.loader.news.lists_changed();
            return Ok(Reload::Live);
        }
        let origin = source.display().to_string();
        let consent =
            consent_for(package.manifest(), &origin, None, ConsentReason::Reload, grants.clone());
        let ask = format!(
            "{consent}\nThe old version answers until you allow that, in the page or with /allow {}",
            consent.id
        );
        self.pending.hold(package.id(), consent, Held::Reload(source, Box::new(package)));
        self.loader.news.tell_listed(Level::Warning, ask);
        Ok(Reload::NeedsConsent(grants))
    }

    /// Shows how the rebuild of a `--plugin` file or folder is going.
    pub fn report_build(&self, source: &Path, state: BuildState) {
        let source = canonical(source).unwrap_or_else(|_| source.into());
        let id = {
            let mut launched = self.by_source.lock();
            let Some(plugin) = launched.get_mut(&source) else { return };
            plugin.build = Some(state.clone());
            plugin.id.clone()
        };
        let name = id.name();
        let (level, text) = match state {
            BuildState::Building => (Level::Info, format!("Building {name}.")),
            BuildState::Done => (Level::Info, format!("Built {name}.")),
            BuildState::Failed(message) => (
                Level::Error,
                format!("{name} did not build, so its old version still answers:\n{message}"),
            ),
        };
        self.loader.runtime.log_line(&id, &text);
        self.loader.news.lists_changed();
        self.loader.news.tell_listed(level, text);
    }

    pub(crate) fn build_state(&self, source: &Path) -> Option<BuildState> {
        self.by_source.lock().get(source)?.build.clone()
    }

    /// Grants the package what it asks for.
    pub(crate) async fn swap_in(&self, source: &Path, package: Package) -> Result<(), LoadError> {
        let (id, digest) = (package.id(), blake3::hash(package.bytes()));
        let grants = package.manifest().requested_grants();
        let settings = self.loader.settings_of(&self.loader.loaded.lock(), &package);
        self.loader.runtime.add_checked(package.clone(), settings.clone()).await?;
        {
            let mut loaded = self.loader.loaded.lock();
            loaded
                .plugins
                .insert(id.clone(), Live { package, settings, release: None, failure: None });
            self.loader.removals.note_loaded(id.clone(), false);
            let granted = loaded.granted_at_launch.entry(id.clone()).or_default();
            granted.extend(grants.into_iter().map(|grant| grant.name));
            // The settings may have changed during the check.
            self.loader.apply_settings(&mut loaded);
        }
        let first = Launched { id, digest, build: None };
        self.by_source.lock().entry(source.into()).or_insert(first).digest = digest;
        Ok(())
    }

    /// The files that went into a script when it last could be read.
    pub fn files_of(&self, source: &Path) -> Vec<PathBuf> {
        self.script_files.lock().get(source).cloned().unwrap_or_default()
    }

    async fn read_source(&self, source: &Path) -> anyhow::Result<Package> {
        let (Loader { runtime, limits, .. }, origin) =
            (&*self.loader, source.display().to_string());
        let packed = sideroom_pack::read(source, &origin, runtime, limits).await?;
        self.script_files.lock().insert(source.into(), packed.sources);
        Ok(Package::new(packed.bytes, &origin)?)
    }
}

fn canonical(path: &Path) -> anyhow::Result<PathBuf> {
    let found = expand_home(path).canonicalize();
    found.with_context(|| format!("cannot load the plugin {}", path.display()))
}
