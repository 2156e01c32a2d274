//! Which plugins a host loads, and turning them on and off.

mod consent;
mod info;
mod launched;

use std::collections::HashMap;
use std::path::PathBuf;

use include_dir::{Dir, include_dir};
use parking_lot::Mutex;
use sideroom_agent::{OFFLINE, builtin_tools};
use sideroom_api::{Error, Level, PluginId};
use sideroom_runtime::{Package, Settings};

pub use self::consent::Consent;
use self::consent::Pending;
pub use self::info::PluginInfo;
use self::launched::Launched;
pub use self::launched::{BuildState, Reload};
use crate::host::Host;

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../bundle/guests");
const BUNDLED_ORIGIN: &str = "bundled";

/// Sent with an empty object when the list of plugins or of consents has changed.
pub const PLUGINS_CHANGED: &str = "host.plugins";

/// What the host knows of its plugins beyond what the runtime does.
#[derive(Default)]
pub(crate) struct Plugins {
    /// Held across a change to the runtime's set, so that changes land in order.
    changing: tokio::sync::Mutex<()>,
    /// By their canonical sources.
    launched: Mutex<HashMap<PathBuf, Launched>>,
    pending: Mutex<Vec<Pending>>,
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
            self.launch(path).await?;
        }
        for status in self.runtime.plugins() {
            status.clashes.iter().for_each(|clash| self.tell(Level::Warning, clash));
        }
        Ok(())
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
            self.announce_plugins();
            self.agent.recheck_jobs().await;
        }
        Ok(())
    }

    fn settings_of(&self, package: &Package) -> Settings {
        self.config.plugins.get(&package.manifest().name).cloned().unwrap_or_default()
    }

    fn announce_plugins(&self) {
        self.observer.frame(PLUGINS_CHANGED, "{}".into());
    }

    fn tell(&self, level: Level, text: &str) {
        self.agent.show_notice(None, None, level, text);
    }
}
