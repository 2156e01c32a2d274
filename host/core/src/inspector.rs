use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use sideroom_api::{
    Header, Piece, PluginId, Plugins, Result, Section, SessionId, StorageArea, StorageScope,
};
use sideroom_protocol::Notice;
use sideroom_runtime::{LoadError, Package, SettingValues};

use crate::Host;
use crate::config::Config;

/// What the tools for a plugin's author see of a host, and do to it, beyond what a user can.
pub struct Inspector<'a>(pub(crate) &'a Host);

impl Inspector<'_> {
    pub fn home(&self) -> &Path {
        &self.0.parts.home
    }

    pub fn config(&self) -> &Config {
        &self.0.parts.config
    }

    /// The files and folders of `--plugin`.
    pub fn launched_paths(&self) -> &[PathBuf] {
        &self.0.parts.options.plugins
    }

    pub fn show_notice(&self, notice: Notice) {
        self.0.parts.agent.notices.show(notice);
    }

    /// Gives each call a fresh instance from now on, which shows up state that is kept in globals.
    pub fn never_reuse_instances(&self) {
        self.0.runtime().never_reuse_instances();
    }

    /// Loads a package in place of any with its name. From then on no instance is reused.
    pub async fn put_on_trial(
        &self,
        package: Package,
        settings: SettingValues,
    ) -> Result<(), LoadError> {
        let (runtime, id) = (self.0.runtime(), package.id());
        runtime.never_reuse_instances();
        for namesake in runtime.plugins().iter().filter(|it| it.id.name() == id.name()) {
            runtime.remove(&namesake.id);
        }
        runtime.add_checked(package, settings).await
    }

    /// The names that a plugin claims and another holds.
    pub fn clashes(&self, plugin: &PluginId) -> Vec<String> {
        let statuses = self.0.runtime().plugins().into_iter().filter(|it| it.id == *plugin);
        statuses.flat_map(|status| status.clashes).collect()
    }

    /// The built-in tools, and those that any plugin claims.
    pub fn tool_names(&self) -> BTreeSet<String> {
        self.0.runtime().tool_names()
    }

    /// The plugins' sections of a session's system prompt, in no particular order.
    pub async fn prompt_sections(&self, session: &SessionId) -> Result<Vec<Section>> {
        let call = self.0.user_call(Some(self.0.parts.store.header(session)?));
        Ok(self.0.runtime().prompt_sections(&call).await)
    }

    /// What a session's model would be sent now, as the context hooks leave it.
    pub async fn context(&self, session: &SessionId) -> Result<Vec<Piece>> {
        self.0.parts.agent.context_of(session).await
    }

    pub fn forks(&self, parent: &SessionId, owner: &PluginId) -> Result<Vec<Header>> {
        self.0.parts.store.forks(parent, owner)
    }

    /// A plugin's keys and values in one scope, as a call for `session` sees them.
    pub fn storage(
        &self,
        session: &SessionId,
        plugin: &PluginId,
        scope: StorageScope,
    ) -> Result<Vec<(String, Vec<u8>)>> {
        let store = &self.0.parts.store;
        let area = StorageArea::new(
            plugin.clone(),
            scope,
            &self.0.user_call(Some(store.header(session)?)),
        );
        let with_value =
            |key: String| store.value(&area, &key).map(|it| (key, it.unwrap_or_default()));
        store.keys(&area, "")?.into_iter().map(with_value).collect()
    }
}
