//! What the user chooses for a plugin: whether it is on, and its settings and secrets.

use std::sync::Arc;

use sideroom_api::{Error, PluginId, Result};
use sideroom_protocol::{PluginSettings, SecretInfo, SettingInfo};
use sideroom_runtime::{Manifest, Package, SettingValues};

use crate::catalog::Catalog;
use crate::folder::Choices;
use crate::loader::Loader;

pub struct PluginChoices {
    pub(crate) loader: Arc<Loader>,
    pub(crate) catalog: Arc<Catalog>,
}

impl PluginChoices {
    /// Turning a plugin on also lifts its quarantine, and turning it off ends its calls.
    pub async fn set_enabled(&self, name: &str, enabled: bool) -> Result<()> {
        let id = self.catalog.named(name)?;
        if enabled {
            self.catalog.check_name_is_free(&id)?;
        }
        let (switched, calls_ended) = (id.clone(), self.loader.runtime.calls_ended(&id));
        self.loader
            .store
            .write(move |writer| writer.set_plugin_enabled(&switched, enabled))
            .await?;
        self.loader.runtime.restart(&id);
        self.loader.refresh()?;
        if !enabled {
            calls_ended.await;
        }
        Ok(())
    }

    pub fn settings(&self, name: &str) -> Result<PluginSettings> {
        let package = self.configurable(&self.catalog.named(name)?)?;
        let (chosen, configured) = {
            let loaded = self.loader.loaded.lock();
            (loaded.chosen_for(&package), self.loader.configured_for(&loaded, &package))
        };
        let given = |key: &str| chosen.get(key).or(configured.get(key));
        let Manifest { settings, secrets, .. } = package.manifest().clone();
        let secrets = secrets.into_iter().map(|(key, secret)| SecretInfo {
            is_set: given(&key).is_some(),
            is_chosen: chosen.contains_key(&key),
            key,
            description: secret.description,
            hosts: secret.hosts.iter().map(|host| host.as_str().into()).collect(),
        });
        let settings = settings.into_iter().map(|(key, setting)| SettingInfo {
            value: given(&key).unwrap_or(&setting.default).clone(),
            configured: configured.get(&key).cloned(),
            is_chosen: chosen.contains_key(&key),
            key,
            description: setting.description,
            default: setting.default,
        });
        Ok(PluginSettings { settings: settings.collect(), secrets: secrets.collect() })
    }

    /// Makes all of the changes or none. A null takes the user's choice back.
    pub async fn configure(&self, name: &str, changes: SettingValues) -> Result<()> {
        let id = self.catalog.named(name)?;
        let manifest = self.configurable(&id)?.manifest().clone();
        for (key, value) in &changes {
            if manifest.secrets.contains_key(key)
                && value.as_str().is_some_and(|it| it.trim().is_empty())
            {
                let why = format!("the secret `{key}` is blank; give it as one line of text");
                return Err(Error::Invalid(why));
            }
            let is_declared =
                manifest.settings.contains_key(key) || manifest.secrets.contains_key(key);
            if !(value.is_null() && is_declared) {
                manifest.check_setting(key, value).map_err(Error::Invalid)?;
            }
        }
        let choose = move |choices: &mut Choices| {
            let chosen = choices.entry(id.as_str().into()).or_default();
            for (key, value) in changes {
                let is_secret = manifest.secrets.contains_key(&key);
                let values = if is_secret { &mut chosen.secrets } else { &mut chosen.settings };
                if value.is_null() {
                    values.remove(&key)
                } else {
                    values.insert(key, value)
                };
            }
        };
        self.loader.folder.change(|folder| folder.edit_choices(choose)).await?;
        self.loader.refresh()
    }

    fn configurable(&self, id: &PluginId) -> Result<Package> {
        let (name, loaded) = (id.name(), self.loader.loaded.lock());
        let gone = || Error::NotFound(format!("{name} has just been removed"));
        let live = loaded.plugins.get(id).ok_or_else(gone)?;
        match &live.failure {
            Some(cause) => Err(Error::Conflict(format!("{name} does not load: {cause}"))),
            None => Ok(live.package.clone()),
        }
    }
}
