//! The set of loaded plugins, and changes to it.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::RwLock;
use sideroom_api::{Limits, PluginId};
use wasmtime::component::InstancePre;

use crate::claims::{Claim, PluginSet};
use crate::dispatch::{EventQueues, StartedSessions};
use crate::engine::Engine;
use crate::imports::State;
use crate::memory::Totals;
use crate::network::Clients;
use crate::output::{LogSink, PluginLog};
use crate::package::Source;
use crate::plugin::{Plugin, Profile};
use crate::scripts::ScriptEngines;
use crate::{LoadError, Manifest, Package, SettingValues, Tracer};

/// Cheap to clone. Its calls need a Tokio runtime with timers.
#[derive(Clone)]
pub struct Runtime {
    pub(crate) shared: Arc<Shared>,
    plugin_set: Arc<RwLock<Arc<PluginSet>>>,
    pub(crate) events: Arc<EventQueues>,
}

/// What a plugin knows of the runtime that holds it.
pub(crate) struct WeakRuntime(Arc<Shared>, Weak<RwLock<Arc<PluginSet>>>, Weak<EventQueues>);

impl WeakRuntime {
    pub fn upgrade(&self) -> Option<Runtime> {
        Some(Runtime {
            shared: self.0.clone(),
            plugin_set: self.1.upgrade()?,
            events: self.2.upgrade()?,
        })
    }
}

pub(crate) struct Shared {
    pub limits: Limits,
    pub totals: Arc<Totals>,
    pub clients: Clients,
    pub started: StartedSessions,
    pub tracer: OnceLock<Tracer>,
    pub own_commands: OnceLock<Vec<crate::CommandClaim>>,
    pub token_folder: OnceLock<PathBuf>,
    pub script_engines: ScriptEngines,
    log_sink: OnceLock<LogSink>,
    never_reuses: AtomicBool,
    cache_folder: PathBuf,
    engine: OnceLock<Result<Arc<Engine>, String>>,
}

pub struct PluginStatus {
    pub id: PluginId,
    pub origin: String,
    pub manifest: Manifest,
    pub enabled: bool,
    pub quarantined: bool,
    pub last_error: Option<String>,
    /// Names that it claims and another holds.
    pub clashes: Vec<String>,
}

impl Shared {
    pub fn reuses_instances(&self) -> bool {
        !self.never_reuses.load(Ordering::Relaxed)
    }

    /// Compiles a component, off the async threads. The error gives the cause and the fix.
    pub async fn link(
        self: &Arc<Self>,
        source: Arc<Source>,
        is_foreign: bool,
    ) -> Result<(Arc<Engine>, InstancePre<State>), String> {
        let shared = self.clone();
        let link = move || {
            let engine = shared.engine()?;
            let pre = if is_foreign { engine.link_foreign(&source) } else { engine.link(&source) };
            pre.map(|pre| (engine, pre))
        };
        tokio::task::spawn_blocking(link).await.map_err(|error| error.to_string())?
    }

    fn engine(&self) -> Result<Arc<Engine>, String> {
        let start = || match Engine::new(self.cache_folder.clone(), &self.limits) {
            Ok(engine) => Ok(Arc::new(engine)),
            Err(error) => Err(format!("WebAssembly cannot run on this machine: {error:#}")),
        };
        self.engine.get_or_init(start).clone()
    }
}

impl Runtime {
    /// `cache_folder` will hold native code: no tool or plugin may be able to write to it.
    pub fn new(cache_folder: PathBuf, limits: Limits) -> Self {
        let shared = Shared {
            limits,
            totals: Arc::default(),
            clients: Clients::default(),
            started: StartedSessions::default(),
            tracer: OnceLock::new(),
            own_commands: OnceLock::new(),
            token_folder: OnceLock::new(),
            script_engines: ScriptEngines::default(),
            log_sink: OnceLock::new(),
            never_reuses: AtomicBool::new(false),
            cache_folder,
            engine: OnceLock::new(),
        };
        Self { shared: Arc::new(shared), plugin_set: Arc::default(), events: Arc::default() }
    }

    /// Keeps plugins from taking the names of the host's own tools, commands and model providers.
    pub fn reserve<'a>(
        &self,
        tools: impl IntoIterator<Item = &'a str>,
        commands: impl IntoIterator<Item = &'a str>,
        providers: impl IntoIterator<Item = &'a str>,
    ) {
        let tools = tools.into_iter().map(|name| Claim::Tool(name.into()));
        let commands = commands.into_iter().map(|name| Claim::Command(name.into()));
        let reserved =
            tools.chain(commands).chain(providers.into_iter().map(Claim::provider_of)).collect();
        let mut plugin_set = self.plugin_set.write();
        *plugin_set = plugin_set.with_reserved(reserved);
    }

    /// Reports each call into the plugins that are added from now on. Only the first tracer counts.
    pub fn trace(&self, tracer: Tracer) {
        self.shared.tracer.get_or_init(|| tracer);
    }

    /// For the plugins that are added from now on. Only the first sink counts.
    pub fn on_log(&self, sink: LogSink) {
        self.shared.log_sink.get_or_init(|| sink);
    }

    /// Gives each call a fresh instance from now on, which shows up state that is kept in globals.
    pub fn never_reuse_instances(&self) {
        self.shared.never_reuses.store(true, Ordering::Relaxed);
    }

    /// Grants a plugin what its manifest asks for, so get the user's consent first. It is compiled
    /// when it is first needed.
    pub fn add(&self, package: Package, settings: SettingValues) -> Result<(), LoadError> {
        self.install(self.prepare(package, settings)?)
    }

    /// Like [`Runtime::add`], but checks the plugin first. It replaces an earlier version at once;
    /// running calls finish on that one, which also stays if the check fails.
    pub async fn add_checked(
        &self,
        package: Package,
        settings: SettingValues,
    ) -> Result<(), LoadError> {
        let plugin = self.prepare(package, settings)?;
        plugin.check().await?;
        let earlier = self.plugin_set();
        let installed = self.install(plugin);
        // Unmapping the old version's instances would hold up the new one.
        tokio::task::spawn_blocking(move || drop(earlier));
        installed
    }

    /// Compiles a package and checks its types, without loading it.
    pub async fn check_package(&self, package: Package) -> Result<(), LoadError> {
        self.prepare(package, SettingValues::new())?.check().await
    }

    /// Stops its running calls. What it has stored is the agent's to keep or erase.
    pub fn remove(&self, id: &PluginId) {
        let mut plugin_set = self.plugin_set.write();
        let (removed, loaded): (Vec<_>, _) =
            plugin_set.loaded.iter().cloned().partition(|plugin| plugin.id() == id);
        removed.iter().for_each(|plugin| plugin.profile.switch.set(false));
        *plugin_set = plugin_set.with_loaded(loaded);
    }

    /// Call this before removing or disabling a plugin, and await it afterwards.
    pub fn calls_ended(&self, id: &PluginId) -> impl Future<Output = ()> + use<> {
        let switch = self.profile_of(id).map(|profile| profile.switch.clone()).unwrap_or_default();
        async move { switch.calls_ended().await }
    }

    /// Compiles a plugin that was added unchecked, and checks its types.
    pub async fn check(&self, id: &PluginId) -> Result<(), LoadError> {
        match self.plugin_set().enabled.iter().find(|plugin| plugin.id() == id) {
            Some(plugin) => plugin.check().await,
            None => Ok(()),
        }
    }

    /// Stops the running calls of those that it turns off. Returns whether anything has changed.
    pub fn set_disabled(&self, disabled: HashSet<PluginId>) -> bool {
        let mut plugin_set = self.plugin_set.write();
        if plugin_set.disabled == disabled {
            return false;
        }
        let switched = |id| disabled.contains(id) != plugin_set.disabled.contains(id);
        for plugin in plugin_set.loaded.iter().filter(|plugin| switched(plugin.id())) {
            plugin.profile.switch.set(!disabled.contains(plugin.id()));
            plugin.restart();
        }
        *plugin_set = plugin_set.with_disabled(disabled);
        true
    }

    /// Drops a plugin's idle instances and lifts its quarantine. Nothing that it stored is lost.
    pub fn restart(&self, id: &PluginId) {
        self.plugin_set().loaded.iter().filter(|it| it.id() == id).for_each(|it| it.restart());
    }

    pub fn plugins(&self) -> Vec<PluginStatus> {
        let plugin_set = self.plugin_set();
        let status = |plugin: &Arc<Plugin>| {
            let lost = plugin_set.clashes.iter().filter(|(loser, _)| loser == plugin.id());
            let mut clashes: Vec<_> = lost.map(|(_, text)| text.clone()).collect();
            clashes.dedup();
            PluginStatus {
                id: plugin.id().clone(),
                origin: plugin.origin.clone(),
                manifest: plugin.manifest().clone(),
                enabled: plugin_set.enabled.iter().any(|it| it.id() == plugin.id()),
                quarantined: plugin.is_quarantined(),
                last_error: plugin.last_error(),
                clashes,
            }
        };
        plugin_set.loaded.iter().map(status).collect()
    }

    /// The reserved tools, and those that any plugin claims.
    pub fn tool_names(&self) -> BTreeSet<String> {
        self.plugin_set().tool_names()
    }

    /// The end of what a plugin has logged or printed in this process. It may hold any character.
    pub fn log(&self, id: &PluginId) -> Option<String> {
        self.profile_of(id).map(|it| it.log.ring.text())
    }

    /// The part of [`Runtime::log`] that the sink did not get, since it may tell of an ephemeral session.
    pub fn private_log(&self, id: &PluginId) -> Option<String> {
        self.profile_of(id).map(|it| it.log.private.text())
    }

    /// Adds to a plugin's log, as when its build has failed.
    pub fn log_line(&self, id: &PluginId, line: &str) {
        self.profile_of(id).inspect(|it| it.log.push(format!("{line}\n").as_bytes(), false));
    }

    pub(crate) fn plugin_set(&self) -> Arc<PluginSet> {
        self.plugin_set.read().clone()
    }

    pub(crate) fn downgrade(&self) -> WeakRuntime {
        WeakRuntime(
            self.shared.clone(),
            Arc::downgrade(&self.plugin_set),
            Arc::downgrade(&self.events),
        )
    }

    fn profile_of(&self, id: &PluginId) -> Option<Arc<Profile>> {
        self.plugin_set().loaded.iter().find(|it| it.id() == id).map(|it| it.profile.clone())
    }

    fn prepare(&self, package: Package, settings: SettingValues) -> Result<Plugin, LoadError> {
        let Shared { limits, log_sink, .. } = &*self.shared;
        let (log, switch) = match self.profile_of(&package.id()) {
            Some(earlier) => (earlier.log.clone(), earlier.switch.clone()),
            None => {
                let sink = log_sink.get().cloned();
                (PluginLog::new(package.id(), limits.plugin_log_bytes, sink), Arc::default())
            }
        };
        Plugin::new(package, settings, log, switch, self)
    }

    /// Notices and denials name a plugin by its name alone, so two enabled ones cannot share one.
    fn install(&self, plugin: Plugin) -> Result<(), LoadError> {
        let mut plugin_set = self.plugin_set.write();
        let (id, name) = (plugin.id(), plugin.id().name());
        let namesake = plugin_set.enabled.iter().find(|it| it.id().name() == name && it.id() != id);
        let is_rival = |first: &&Arc<Plugin>| {
            first.manifest().gives_way == plugin.manifest().gives_way
                && !plugin_set.disabled.contains(id)
        };
        if let Some(first) = namesake.filter(is_rival) {
            let cause = format!(
                "the plugin from {} is also named {name}; rename one, or run `sideroom plugin disable {name}`",
                first.origin
            );
            return Err(LoadError { origin: plugin.origin, cause });
        }
        plugin.profile.switch.set(!plugin_set.disabled.contains(id));
        let mut loaded = plugin_set.loaded.clone();
        match loaded.iter_mut().find(|earlier| earlier.id() == id) {
            Some(earlier) => *earlier = Arc::new(plugin),
            None => loaded.push(Arc::new(plugin)),
        }
        *plugin_set = plugin_set.with_loaded(loaded);
        Ok(())
    }
}
