//! The plugins of `--plugin`: granted what they ask for at launch, and swapped on each rebuild.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use serde::Serialize;
use sideroom_api::{Level, PluginId, expand_home};
use sideroom_runtime::{Grant, LoadError, Package};
use utoipa::ToSchema;

use super::consent::{Consent, Held, Reason, listed, ungranted};
use super::loaded::Live;
use crate::Host;

#[derive(Debug, PartialEq, Eq)]
pub enum Reload {
    Live,
    Unchanged,
    /// The old version answers until the user has allowed these.
    NeedsConsent(Vec<Grant>),
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, ToSchema)]
#[serde(tag = "state", content = "message", rename_all = "kebab-case")]
pub enum BuildState {
    Building,
    /// With the compiler's or the loader's message.
    Failed(String),
    Done,
}

pub(super) struct Launched {
    id: PluginId,
    granted: BTreeSet<String>,
    digest: blake3::Hash,
    build: Option<BuildState>,
}

impl Host {
    pub(super) async fn launch(&self, path: &Path) -> anyhow::Result<()> {
        let source = canonical(path)?;
        let package = self.read_source(&source)?;
        let (id, manifest) = (package.id(), package.manifest());
        let (name, version) = (&manifest.name, &manifest.version);
        let report = match listed(&manifest.requested_grants()) {
            _ if self.agent.disabled_plugins()?.contains(&id) => format!(
                "{name} is disabled; run `sideroom plugin enable {name} --plugin {}`",
                path.display()
            ),
            grants if grants.is_empty() => format!("Loaded {name} {version}, with no permissions."),
            grants => format!("Loaded {name} {version}, and granted it:{grants}"),
        };
        self.swap_in(&source, package).await?;
        self.tell(Level::Info, &report);
        Ok(())
    }

    /// Reads the component of a `--plugin` file or folder again, checks it and swaps it in. After
    /// an error, the old version still answers.
    pub async fn reload_plugin(&self, source: &Path) -> anyhow::Result<Reload> {
        let _changing = self.plugins.changing.lock().await;
        let source = canonical(source)?;
        let package = self.read_source(&source)?;
        let (grants, is_live) = {
            let launched = self.plugins.launched.lock();
            let live = launched
                .get(&source)
                .ok_or_else(|| anyhow!("{} was not loaded with --plugin", source.display()))?;
            ensure!(
                live.id == package.id(),
                "the plugin {} is now named {}, which makes it another plugin; restart Sideroom to load it",
                live.id.name(),
                package.manifest().name
            );
            (
                ungranted(package.manifest(), &live.granted),
                live.digest == blake3::hash(package.bytes()),
            )
        };
        self.withdraw_consent(&package.id());
        if is_live {
            return Ok(Reload::Unchanged);
        }
        if grants.is_empty() {
            self.swap_in(&source, package).await?;
            self.announce_plugins();
            return Ok(Reload::Live);
        }
        let origin = source.display().to_string();
        let consent =
            Consent::new(package.manifest(), &origin, None, Reason::Reload, grants.clone());
        let ask = format!(
            "{consent}\nThe old version answers until you allow that, in the page or with /allow {}",
            consent.id
        );
        self.hold(package.id(), consent, Held::Reload(source, Box::new(package)));
        self.tell_listed(Level::Warning, ask);
        Ok(Reload::NeedsConsent(grants))
    }

    /// Shows how the rebuild of a `--plugin` file or folder is going.
    pub fn report_build(&self, source: &Path, state: BuildState) {
        let source = canonical(source).unwrap_or_else(|_| source.into());
        let id = {
            let mut launched = self.plugins.launched.lock();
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
        self.runtime.log_line(&id, &text);
        self.announce_plugins();
        self.tell_listed(level, text);
    }

    pub(super) fn build_state(&self, source: &Path) -> Option<BuildState> {
        self.plugins.launched.lock().get(source)?.build.clone()
    }

    /// And by consent since.
    pub(super) fn granted_at_launch(&self, id: &PluginId) -> BTreeSet<String> {
        let launched = self.plugins.launched.lock();
        launched.values().filter(|it| it.id == *id).flat_map(|it| it.granted.clone()).collect()
    }

    /// Grants the package what it asks for.
    pub(super) async fn swap_in(&self, source: &Path, package: Package) -> Result<(), LoadError> {
        let (id, digest) = (package.id(), blake3::hash(package.bytes()));
        let grants = package.manifest().requested_grants();
        let settings = self.settings_of(&self.plugins.loaded.lock(), &package);
        self.runtime.add_checked(package.clone(), settings.clone()).await?;
        {
            let mut loaded = self.plugins.loaded.lock();
            loaded
                .plugins
                .insert(id.clone(), Live { package, settings, release: None, failure: None });
            // They may have changed during the check.
            self.apply_settings(&mut loaded);
        }
        {
            let mut launched = self.plugins.launched.lock();
            let first = Launched { id, digest, granted: BTreeSet::new(), build: None };
            let plugin = launched.entry(source.into()).or_insert(first);
            plugin.digest = digest;
            plugin.granted.extend(grants.into_iter().map(|grant| grant.name));
        }
        self.agent.recheck_jobs().await;
        Ok(())
    }

    fn read_source(&self, source: &Path) -> anyhow::Result<Package> {
        let component = sideroom_sources::component_of(source)?;
        Ok(Package::read(&component, &source.display().to_string(), &self.config.limits)?)
    }
}

fn canonical(path: &Path) -> anyhow::Result<PathBuf> {
    let found = expand_home(path).canonicalize();
    found.with_context(|| format!("cannot load the plugin {}", path.display()))
}
