//! Which plugins a host loads, and turning them on and off.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use include_dir::{Dir, include_dir};
use serde::Serialize;
use sideroom_agent::{OFFLINE, builtin_tools, expand_home};
use sideroom_api::{Error, Level, PluginId};
use sideroom_runtime::{CommandClaim, Grant, Package, PluginStatus, Settings};
use utoipa::ToSchema;

use crate::host::Host;

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../bundle/guests");
const BUNDLED_ORIGIN: &str = "bundled";

/// Sent with an empty object when a plugin is turned on or off.
pub const PLUGINS_CHANGED: &str = "host.plugins";

#[derive(Serialize, ToSchema)]
pub struct PluginInfo {
    pub name: String,
    pub version: String,
    pub description: String,
    /// `bundled`, or its path.
    pub origin: String,
    pub enabled: bool,
    pub quarantined: bool,
    pub permissions: Vec<Grant>,
    pub commands: Vec<CommandClaim>,
    pub tools: Vec<String>,
    /// Its last crash, and the names that it has lost to another.
    pub problems: Vec<String>,
}

impl From<PluginStatus> for PluginInfo {
    fn from(
        PluginStatus { origin, manifest, enabled, quarantined, last_error, clashes, .. }: PluginStatus,
    ) -> Self {
        let permissions = manifest.requested_grants();
        Self {
            name: manifest.name,
            version: manifest.version,
            description: manifest.description,
            origin,
            enabled,
            quarantined,
            permissions,
            commands: manifest.commands,
            tools: manifest.tools,
            problems: last_error.into_iter().chain(clashes).collect(),
        }
    }
}

impl Host {
    /// The bundled guests first, then those of `--plugin`.
    pub(crate) async fn load_plugins(&self) -> anyhow::Result<()> {
        let providers = self.config.providers.keys().map(String::as_str).chain([
            "openai",
            "anthropic",
            OFFLINE,
        ]);
        let tools = builtin_tools().iter().map(|tool| tool.name.as_str());
        self.runtime.reserve(tools, crate::commands::names(), providers);
        self.runtime.set_disabled(self.agent.disabled_plugins()?);
        for file in BUNDLED.files() {
            let package = Package::new(file.contents(), BUNDLED_ORIGIN)?;
            let settings = self.settings_of(&package);
            self.runtime.add(package, settings)?;
        }
        for path in &self.options.plugins {
            self.load_from_path(path).await?;
        }
        for status in self.runtime.plugins() {
            status
                .clashes
                .iter()
                .for_each(|clash| self.agent.show_notice(None, None, Level::Warning, clash));
        }
        Ok(())
    }

    pub fn plugin_infos(&self) -> Vec<PluginInfo> {
        self.runtime.plugins().into_iter().map(PluginInfo::from).collect()
    }

    /// Of two with one name, the one that is enabled.
    pub fn plugin_named(&self, name: &str) -> Result<PluginId, Error> {
        let all = self.runtime.plugins();
        let named = all.iter().filter(|it| it.id.name() == name).max_by_key(|it| it.enabled);
        named.map(|it| it.id.clone()).ok_or_else(|| {
            let known: Vec<_> = all.iter().map(|it| it.id.name()).collect();
            Error::NotFound(format!(
                "there is no plugin {name}; the plugins are: {}. One that you load with --plugin is off without that option",
                known.join(", ")
            ))
        })
    }

    pub async fn set_plugin_enabled(&self, name: &str, enabled: bool) -> Result<(), Error> {
        let id = self.plugin_named(name)?;
        self.agent.set_plugin_enabled(&id, enabled)?;
        self.runtime.restart(&id);
        self.refresh_plugins().await
    }

    /// Follows what another process may have turned on or off.
    pub async fn refresh_plugins(&self) -> Result<(), Error> {
        if self.runtime.set_disabled(self.agent.disabled_plugins()?) {
            self.observer.frame(PLUGINS_CHANGED, "{}".into());
            self.agent.recheck_jobs().await;
        }
        Ok(())
    }

    async fn load_from_path(&self, path: &Path) -> anyhow::Result<()> {
        let source = expand_home(path)
            .canonicalize()
            .with_context(|| format!("cannot load the plugin {}", path.display()))?;
        let component = if source.is_dir() { built_in(&source)? } else { source.clone() };
        let package =
            Package::read(&component, &source.display().to_string(), &self.config.limits)?;
        let (id, manifest) = (package.id(), package.manifest());
        let grants = manifest
            .requested_grants()
            .into_iter()
            .map(|it| format!("\n  {}: {}", it.name, it.meaning));
        let mut report = match grants.collect::<String>() {
            grants if grants.is_empty() => {
                format!("Loaded {} {}, with no permissions.", manifest.name, manifest.version)
            }
            grants => {
                format!("Loaded {} {}, and granted it:{grants}", manifest.name, manifest.version)
            }
        };
        if self.agent.disabled_plugins()?.contains(&id) {
            report = format!(
                "{0} is disabled; run `sideroom plugin enable {0} --plugin {1}`",
                id.name(),
                path.display()
            );
        }
        let settings = self.settings_of(&package);
        self.runtime.add_checked(package, settings).await?;
        self.agent.show_notice(None, None, Level::Info, &report);
        Ok(())
    }

    fn settings_of(&self, package: &Package) -> Settings {
        self.config.plugins.get(&package.manifest().name).cloned().unwrap_or_default()
    }
}

/// The newest component that a build has left in a plugin's folder.
fn built_in(folder: &Path) -> anyhow::Result<PathBuf> {
    let places = ["", "target/wasm32-wasip2/release", "target/wasm32-wasip2/debug"];
    let files = places
        .into_iter()
        .filter_map(|place| folder.join(place).read_dir().ok())
        .flatten()
        .flatten();
    let components = files
        .map(|file| file.path())
        .filter(|path| path.extension().is_some_and(|it| it == "wasm"));
    components.max_by_key(|path| path.metadata().and_then(|it| it.modified()).ok()).ok_or_else(|| {
        anyhow!("{} holds no built plugin; run `cargo build --release --target wasm32-wasip2` there", folder.display())
    })
}
