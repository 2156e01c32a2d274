//! Which plugins a host loads: the bundled ones, the installed ones and those of `--plugin`, with the
//! user's consent and settings for each. It gives them to the runtime, and knows nothing of sessions.

mod candidate;
mod catalog;
mod consent;
mod document;
mod folder;
mod installer;
mod kept;
mod launched;
mod loader;
mod logs;
mod news;
mod pending;
mod removals;
mod settings;
mod workspace;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sideroom_api::{Level, Limits};
use sideroom_protocol::{Consent, Observer};
use sideroom_runtime::{Runtime, SettingValues};
use sideroom_store::Store;

use self::catalog::Catalog;
use self::consent::Consents;
use self::folder::PluginFolder;
use self::installer::Installer;
use self::kept::KeptData;
use self::launched::LaunchedPlugins;
use self::loader::Loader;
use self::logs::Logs;
use self::news::News;
use self::pending::PendingConsents;
use self::removals::Removals;
use self::settings::PluginChoices;
use self::workspace::WorkspacePlugins;

pub struct Setup<'a> {
    pub home: &'a Path,
    /// The canonical workspace that the process was started in, if that exists.
    pub workspace: Option<PathBuf>,
    /// The `[plugins]` tables of config.toml, by the plugins' names.
    pub configured: BTreeMap<String, SettingValues>,
    /// The files and folders of `--plugin`.
    pub launched: &'a [PathBuf],
    pub limits: Limits,
    pub runtime: Runtime,
    pub store: Arc<Store>,
    pub observer: Arc<dyn Observer>,
}

/// The objects that manage plugins, each with one job.
pub struct Registry {
    pub catalog: Arc<Catalog>,
    pub choices: PluginChoices,
    pub consents: Consents,
    pub installer: Arc<Installer>,
    pub kept: KeptData,
    pub launched: Arc<LaunchedPlugins>,
    pub loader: Arc<Loader>,
    pub logs: Logs,
}

impl Registry {
    /// Loads the bundled guests, then the installed plugins, then those of `--plugin`.
    pub async fn open(setup: Setup<'_>) -> anyhow::Result<Self> {
        let folder = PluginFolder::in_home(setup.home);
        let removals = Arc::new(Removals::new(&folder));
        let capacity = setup.limits.plugin_log_bytes;
        let logs = Logs { folder: folder.logs(), capacity, removals: removals.clone() };
        let (sink, of_store) = (logs.clone(), removals.clone());
        setup.runtime.on_log(Arc::new(move |plugin, bytes| sink.append(plugin, bytes)));
        setup.store.refuse_removed_plugins(Box::new(move |plugin| of_store.is_removed(plugin)));

        let observer = setup.observer.clone();
        let tell = move |text: &str| News(observer.clone()).tell(Level::Info, text);
        setup.runtime.use_engines(sideroom_pack::engines(setup.home.join("cache"), tell));

        let (paths, news) = (setup.launched, News(setup.observer.clone()));
        let loader = Arc::new(Loader::start(setup, folder, removals)?);
        tokio::spawn(Loader::keep_following(Arc::downgrade(&loader)));
        let pending = Arc::new(PendingConsents::new(news));
        let workspace = Arc::new(WorkspacePlugins::new(loader.clone()));
        let launched = Arc::new(LaunchedPlugins::new(loader.clone(), pending.clone()));
        for path in paths {
            launched.launch(path).await?;
        }
        let catalog = Arc::new(Catalog {
            loader: loader.clone(),
            launched: launched.clone(),
            workspace: workspace.clone(),
        });
        let installer = Arc::new(Installer {
            loader: loader.clone(),
            catalog: catalog.clone(),
            pending: pending.clone(),
            workspace: workspace.clone(),
        });
        let kept = KeptData { loader: loader.clone(), logs: logs.clone() };
        let choices = PluginChoices { loader: loader.clone(), catalog: catalog.clone() };
        let consents = Consents {
            pending,
            workspace,
            launched: launched.clone(),
            installer: installer.clone(),
        };
        Ok(Self { catalog, choices, consents, installer, kept, launched, loader, logs })
    }

    /// Tells the user of the names that plugins have lost or misspelled, and of the workspace's plugins that wait.
    pub fn report_start(&self) {
        let news = &self.loader.news;
        for status in self.loader.runtime.plugins().iter().filter(|it| it.enabled) {
            let misspelled = self.catalog.misspelled_hooks(&status.manifest);
            status.clashes.iter().chain(&misspelled).for_each(|it| news.tell(Level::Warning, it));
        }
        for Consent { name, version, .. } in self.catalog.workspace.consents() {
            news.tell(Level::Info, &format!(
                "The workspace holds the plugin {name} {version}, which does not run until you allow it: `sideroom plugin allow {name}`"
            ));
        }
    }
}
