use std::path::Path;

use sideroom_api::PluginId;
use sideroom_protocol::{
    BuildState, Consent, Error, Installation, KeptInfo, PluginInfo, PluginSettings, Reload, Result,
};
use sideroom_runtime::SettingValues;

use crate::Host;

/// Lists, installs, configures and removes plugins. Each is named by its name, or by `NAME@ORIGIN`.
pub struct PluginManager<'a>(pub(crate) &'a Host);

impl PluginManager<'_> {
    /// The loaded plugins, and those in the workspace.
    pub fn list(&self) -> Vec<PluginInfo> {
        self.0.registry().catalog.list()
    }

    /// The plugin's name, with its origin if another has that name too.
    pub fn distinct_name(&self, name: &str) -> Result<String> {
        let catalog = &self.0.registry().catalog;
        catalog.named(name).map(|id| catalog.distinct_name(&id))
    }

    /// The names of the plugins that can be updated and removed.
    pub fn installed(&self) -> Vec<String> {
        self.0.registry().installer.installed()
    }

    pub async fn install(&self, source: &str) -> Result<Installation> {
        self.0.act(self.0.registry().installer.install(source)).await
    }

    pub async fn update(&self, name: &str) -> Result<Installation> {
        self.0.act(self.0.registry().installer.update(name)).await
    }

    pub async fn roll_back(&self, name: &str) -> Result<Installation> {
        self.0.act(self.0.registry().installer.roll_back(name)).await
    }

    /// Removes a plugin with its grants. So goes all that it has stored, unless that is kept.
    pub async fn remove(&self, name: &str, keeps_data: bool) -> Result<()> {
        let id = self.0.act(self.0.registry().installer.remove(name)).await?;
        if keeps_data { Ok(()) } else { self.erase(&id).await }
    }

    /// The data of the plugins that were removed, or that ran only with `--plugin`.
    pub fn kept_data(&self) -> Result<Vec<KeptInfo>> {
        self.0.registry().kept.list()
    }

    pub async fn erase_kept_data(&self, name: &str) -> Result<()> {
        self.erase(&self.0.registry().kept.named(name)?).await
    }

    /// Gives kept data to the installed plugin of its name. If both have stored something, it fails unless
    /// the kept data may replace the plugin's own.
    pub async fn restore_kept_data(&self, name: &str, may_replace: bool) -> Result<()> {
        let (kept, folders) = (&self.0.registry().kept, &self.0.parts.agent.plugin_data);
        let from = kept.named(name)?;
        let to = kept.successor_of(&from)?;
        let replaces_folders = folders.exists_for(&from) && folders.exists_for(&to);
        if !may_replace && (replaces_folders || kept.would_replace(&from, &to)?) {
            return Err(Error::Conflict(format!(
                "{} has stored data of its own, which the kept data would replace; to allow that, add --replace",
                to.name()
            )));
        }
        folders.hand_over(&from, &to)?;
        self.0.act(kept.hand_over(&from, &to)).await
    }

    /// Pushes a component to a registry, and returns a source that is pinned to it.
    pub async fn publish(&self, from: &Path, target: &str) -> Result<String> {
        self.0.registry().installer.publish(from, target).await
    }

    pub fn consents(&self) -> Vec<Consent> {
        self.0.registry().consents.list()
    }

    /// Returns once an allowed plugin is live.
    pub async fn answer_consent(&self, id: &str, allow: bool) -> Result<()> {
        self.0.act(self.0.registry().consents.answer(id, allow)).await
    }

    pub async fn set_enabled(&self, name: &str, enabled: bool) -> Result<()> {
        self.0.act(self.0.registry().choices.set_enabled(name, enabled)).await
    }

    pub fn settings(&self, name: &str) -> Result<PluginSettings> {
        self.0.registry().choices.settings(name)
    }

    /// Makes all of the changes or none. A null takes the user's choice back.
    pub async fn configure(&self, name: &str, changes: SettingValues) -> Result<()> {
        self.0.act(self.0.registry().choices.configure(name, changes)).await
    }

    /// Drops a plugin's idle instances. Nothing that it has stored is lost.
    pub fn restart(&self, name: &str) -> Result<()> {
        self.0.registry().catalog.named(name).map(|id| self.0.runtime().restart(&id))
    }

    /// The end of what a plugin has logged in this process, in ephemeral sessions too.
    pub fn recent_log(&self, name: &str) -> Result<String> {
        let id = self.0.registry().catalog.named(name)?;
        Ok(self.0.runtime().log(&id).unwrap_or_default())
    }

    /// The end of what a plugin has logged in any process, and after it what only this one holds.
    pub fn log(&self, name: &str) -> Result<String> {
        let id = self.0.registry().catalog.named(name)?;
        let stored = self.0.registry().logs.read(&id);
        Ok(match self.0.runtime().private_log(&id).filter(|it| !it.is_empty()) {
            // The file may be missing because it cannot be written.
            _ if stored.is_empty() => self.0.runtime().log(&id).unwrap_or_default(),
            Some(private) => {
                format!("{stored}\nKept only in memory, for ephemeral sessions:\n{private}")
            }
            None => stored,
        })
    }

    /// Loads the file or folder of a `--plugin` again. After an error, the old version still answers.
    pub async fn reload(&self, source: &Path) -> anyhow::Result<Reload> {
        self.0.act(self.0.registry().launched.reload(source)).await
    }

    /// Shows how the rebuild of a `--plugin` is going.
    pub fn report_build(&self, source: &Path, state: BuildState) {
        self.0.registry().launched.report_build(source, state);
    }

    /// The files that went into a `--plugin` that is a script.
    pub fn script_files(&self, source: &Path) -> Vec<std::path::PathBuf> {
        self.0.registry().launched.files_of(source)
    }

    async fn erase(&self, id: &PluginId) -> Result<()> {
        self.0.parts.agent.plugin_data.erase(id)?;
        self.0.act(self.0.registry().kept.erase(id)).await
    }
}
