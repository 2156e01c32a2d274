//! Which plugins a host loads, and turning them on and off.

mod candidate;
mod consent;
mod document;
mod info;
mod install;
mod launched;
mod loaded;
mod logs;
mod publish;
mod settings;
mod store;
mod workspace;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use include_dir::{Dir, include_dir};
use parking_lot::Mutex;
use sideroom_agent::{OFFLINE, Update, builtin_tools};
use sideroom_api::{Error, Level, Limits, PluginId};
use sideroom_runtime::Package;

use self::consent::Pending;
pub use self::consent::{Consent, Reason};
pub use self::info::PluginInfo;
pub use self::install::Installation;
use self::launched::Launched;
pub use self::launched::{BuildState, Reload};
use self::loaded::Loaded;
use self::logs::Logs;
pub use self::settings::PluginSettings;
use self::store::Store;
use self::workspace::Findings;
use crate::host::Host;

static BUNDLED: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../bundle/guests");
const BUNDLED_ORIGIN: &str = "bundled";

/// Sent with an empty object when the list of plugins or of consents has changed.
pub const PLUGINS_CHANGED: &str = "host.plugins";

/// What the host knows of its plugins beyond what the runtime does.
pub(crate) struct Plugins {
    store: Store,
    logs: Logs,
    /// The one that the process was started in, if that exists.
    workspace: OnceLock<PathBuf>,
    loaded: Mutex<Loaded>,
    /// Held across a reload or the answer to a consent, so that those land in order.
    changing: tokio::sync::Mutex<()>,
    /// By their canonical sources.
    launched: Mutex<HashMap<PathBuf, Launched>>,
    pending: Mutex<Vec<Pending>>,
    findings: Mutex<Findings>,
}

impl Plugins {
    pub fn new(home: &Path, limits: &Limits) -> Self {
        let store = Store::in_home(home);
        Self {
            logs: Logs { folder: store.logs(), capacity: limits.plugin_log_bytes },
            workspace: OnceLock::new(),
            loaded: Mutex::new(Loaded::new(&store)),
            store,
            changing: Default::default(),
            launched: Mutex::default(),
            pending: Mutex::default(),
            findings: Mutex::default(),
        }
    }
}

impl Host {
    /// The bundled guests first, then the installed plugins, then those of `--plugin`.
    pub(crate) async fn load_plugins(&self) -> anyhow::Result<()> {
        let providers = self.agent.models().provider_names().chain([OFFLINE]);
        let tools = builtin_tools().iter().map(|tool| tool.name.as_str());
        self.runtime.reserve(tools, crate::commands::names(), providers);
        self.runtime.set_disabled(self.agent.disabled_plugins()?);
        let logs = self.plugins.logs.clone();
        self.runtime.on_log(Arc::new(move |plugin, bytes| logs.append(plugin, bytes)));
        if let Ok(workspace) = self.workspace() {
            self.plugins.workspace.get_or_init(|| workspace);
        }
        {
            let mut loaded = self.plugins.loaded.lock();
            // With a damaged index, nobody knows which guards are missing.
            loaded.refresh()?;
            for file in BUNDLED.files() {
                self.add(&mut loaded, Package::new(file.contents(), BUNDLED_ORIGIN)?, None)?;
            }
            self.follow_store(&mut loaded);
        }
        for path in &self.options.plugins {
            self.launch(path).await?;
        }
        let plugins = self.runtime.plugins();
        let names: Vec<_> = plugins.iter().map(|status| status.id.name()).collect();
        let clashes = plugins.iter().flat_map(|status| &status.clashes);
        for warning in clashes.chain(&self.config.misspelled_plugins(&names)) {
            self.tell(Level::Warning, warning);
        }
        for Consent { name, version, .. } in self.workspace_consents() {
            self.tell(Level::Info, &format!(
                "The workspace holds the plugin {name} {version}, which does not run until you allow it: `sideroom plugin allow {name}`"
            ));
        }
        Ok(())
    }

    /// Of two with one name, the one that is enabled.
    pub fn plugin_named(&self, name: &str) -> Result<PluginId, Error> {
        let all = self.runtime.plugins();
        let named = all.iter().filter(|it| it.id.name() == name).max_by_key(|it| it.enabled);
        named.map(|it| it.id.clone()).ok_or_else(|| {
            if self.workspace_consents().iter().any(|it| it.name == name) {
                return Error::Conflict(format!(
                    "{name} lies in the workspace, and waits for your consent; run `sideroom plugin allow {name}`"
                ));
            }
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

    /// Follows what any process has installed, removed, configured or turned on or off.
    pub async fn refresh_plugins(&self) -> Result<(), Error> {
        let has_changed = {
            let mut loaded = self.plugins.loaded.lock();
            let is_switched = self.runtime.set_disabled(self.agent.disabled_plugins()?);
            let read = loaded.refresh();
            if let Err(damage) = &read {
                self.tell(Level::Error, &format!("The plugins stay as they were: {damage}"));
            }
            if is_switched || read != Ok(false) {
                self.follow_store(&mut loaded);
            }
            is_switched || read == Ok(true)
        };
        if has_changed {
            self.announce_plugins();
            self.agent.recheck_jobs().await;
        }
        Ok(())
    }

    fn announce_plugins(&self) {
        self.observer.frame(PLUGINS_CHANGED, "{}".into());
    }

    fn tell(&self, level: Level, text: &str) {
        self.agent.show_notice(None, None, level, text);
    }

    /// For what the list of plugins or of consents shows too.
    fn tell_listed(&self, level: Level, text: String) {
        let (session, workspace, plugin, is_listed) = (None, None, None, true);
        self.observer.update(Update::Notice { session, workspace, plugin, level, text, is_listed });
    }
}
