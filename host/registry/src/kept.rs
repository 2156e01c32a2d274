//! The data of plugins that are not there: removed ones, and those that ran only with `--plugin`.

use std::sync::Arc;

use sideroom_api::{Error, PluginId, Result};
use sideroom_protocol::KeptInfo;

use crate::catalog::the_only;
use crate::folder::{Choices, Chosen};
use crate::loader::{BUNDLED_ORIGIN, Loader};
use crate::logs::Logs;

pub struct KeptData {
    pub(crate) loader: Arc<Loader>,
    pub(crate) logs: Logs,
}

impl KeptData {
    /// Sorted by name and origin. It is found from the data itself, so no removal can leave any unlisted.
    pub fn list(&self) -> Result<Vec<KeptInfo>> {
        let mut owners = self.loader.store.plugins_with_data()?;
        {
            let loaded = self.loader.loaded.lock();
            owners.extend(loaded.choices.value.keys().cloned().map(PluginId::from));
            owners.retain(|id| {
                // The host's own storage has a name that no plugin can have.
                let is_ours = id.origin() == BUNDLED_ORIGIN
                    || !id.name().starts_with(|first: char| first.is_ascii_lowercase());
                !is_ours && !loaded.plugins.contains_key(id) && loaded.record(id).is_none()
            });
        }
        let mut owners = Vec::from_iter(owners);
        owners.sort_by(|one, other| one.as_str().cmp(other.as_str()));
        owners.iter().filter_map(|id| self.describe(id).transpose()).collect()
    }

    /// Finds kept data by its plugin's name or by `NAME@ORIGIN`.
    pub fn named(&self, name: &str) -> Result<PluginId> {
        let all: Vec<_> =
            self.list()?.iter().map(|it| PluginId::new(&it.name, &it.origin)).collect();
        the_only(all.iter().filter(|id| id.is_meant_by(name)).collect())?.ok_or_else(|| {
            Error::NotFound(format!(
                "no data is kept for {name}; `sideroom plugin data` lists what is kept"
            ))
        })
    }

    /// The installed plugin that has the name of this one.
    pub fn successor_of(&self, id: &PluginId) -> Result<PluginId> {
        let records = self.loader.records_here(&self.loader.loaded.lock());
        let name = id.name();
        records.iter().find(|record| record.name == name).map(|record| record.id()).ok_or_else(
            || Error::Conflict(format!("no plugin named {name} is installed; install one first")),
        )
    }

    /// Whether [`KeptData::hand_over`] would erase storage.
    pub fn would_replace(&self, from: &PluginId, to: &PluginId) -> Result<bool> {
        let store = &self.loader.store;
        Ok(store.storage_bytes(from)? > 0 && store.storage_bytes(to)? > 0)
    }

    /// Gives a plugin the kept storage in place of its own, and the kept settings and secrets over its own.
    pub async fn hand_over(&self, from: &PluginId, to: &PluginId) -> Result<()> {
        let (giver, taker) = (from.clone(), to.clone());
        self.loader.store.write(move |writer| writer.hand_over_plugin(&giver, &taker)).await?;
        // Its instances may have cached what was there before.
        self.loader.runtime.restart(to);
        let taker = to.as_str().to_owned();
        self.unlist(from, move |choices, kept| {
            let own = choices.entry(taker).or_default();
            own.settings.extend(kept.settings);
            own.secrets.extend(kept.secrets);
        })
        .await
    }

    /// Erases a plugin's storage, settings, secrets, tokens and log.
    pub async fn erase(&self, id: &PluginId) -> Result<()> {
        let erased = id.clone();
        self.loader.store.write(move |writer| writer.erase_plugin(&erased)).await?;
        self.unlist(id, |_, _| {}).await
    }

    /// Takes a plugin's choices out, and gives them to `then`. This comes last, so that work that was cut
    /// off stays listed.
    async fn unlist(
        &self,
        id: &PluginId,
        then: impl FnOnce(&mut Choices, Chosen) + Send + 'static,
    ) -> Result<()> {
        self.logs.erase(id);
        // A sign-in is for one identity, so a successor signs in anew.
        self.loader.runtime.erase_tokens(id)?;
        let key = id.as_str().to_owned();
        let take_out = move |choices: &mut Choices| {
            let kept = choices.remove(&key).unwrap_or_default();
            then(choices, kept);
        };
        self.loader.folder.change(|folder| folder.edit_choices(take_out)).await?;
        self.loader.refresh()
    }

    /// None for one that has left only entries, which belong to their sessions.
    fn describe(&self, id: &PluginId) -> Result<Option<KeptInfo>> {
        let storage_bytes = self.loader.store.storage_bytes(id)?;
        let loaded = self.loader.loaded.lock();
        let chosen = loaded.choices.value.get(id.as_str());
        Ok((storage_bytes > 0 || chosen.is_some()).then(|| KeptInfo {
            name: id.name().into(),
            origin: id.origin().into(),
            storage_bytes,
            settings: chosen.iter().flat_map(|it| it.settings.keys().cloned()).collect(),
            secrets: chosen.iter().flat_map(|it| it.secrets.keys().cloned()).collect(),
        }))
    }
}
