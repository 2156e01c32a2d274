//! What the user chooses for a plugin: over its table in config.toml, over its manifest's defaults.

use serde::Serialize;
use serde_json::Value;
use sideroom_api::{Error, Result};
use sideroom_runtime::{Manifest, Package, Settings};
use utoipa::ToSchema;

use super::candidate::FOUND;
use super::loaded::Loaded;
use super::store::Choices;
use crate::Host;

#[derive(Serialize, ToSchema)]
pub struct PluginSettings {
    pub settings: Vec<SettingInfo>,
    pub secrets: Vec<SecretInfo>,
}

#[derive(Serialize, ToSchema)]
pub struct SettingInfo {
    pub key: String,
    pub description: String,
    /// A value must have its type.
    pub default: Value,
    pub value: Value,
}

/// Its value is never given out.
#[derive(Serialize, ToSchema)]
pub struct SecretInfo {
    pub key: String,
    pub description: String,
    /// Where it is sent.
    pub hosts: Vec<String>,
    pub is_set: bool,
}

impl Host {
    pub fn plugin_settings(&self, name: &str) -> Result<PluginSettings> {
        let (manifest, mut values) = self.configurable(name)?;
        let secrets = manifest.secrets.into_iter().map(|(key, secret)| SecretInfo {
            is_set: values.contains_key(&key),
            key,
            description: secret.description,
            hosts: secret.hosts.iter().map(|host| host.as_str().into()).collect(),
        });
        let secrets = secrets.collect();
        let settings = manifest.settings.into_iter().map(|(key, setting)| SettingInfo {
            value: values.remove(&key).unwrap_or_else(|| setting.default.clone()),
            key,
            description: setting.description,
            default: setting.default,
        });
        Ok(PluginSettings { settings: settings.collect(), secrets })
    }

    /// Makes all of the changes or none. A null takes the user's choice back.
    pub async fn configure_plugin(&self, name: &str, changes: Settings) -> Result<()> {
        let (id, (manifest, _)) = (self.plugin_named(name)?, self.configurable(name)?);
        for (key, value) in &changes {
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
        self.plugins.store.change(|store| store.edit_choices(choose)).await?;
        self.refresh_plugins().await
    }

    /// A stored choice that this version has no use for is kept, for a rollback, and left out.
    pub(super) fn settings_of(&self, loaded: &Loaded, package: &Package) -> Settings {
        let (id, manifest) = (package.id(), package.manifest());
        let mut settings = self.config.plugins.get(&manifest.name).cloned().unwrap_or_default();
        // What was granted as a secret does not become readable by being declared a setting.
        let mut granted = self.granted_at_launch(&id);
        granted.extend(loaded.record(&id).into_iter().flat_map(|record| record.granted.clone()));
        settings.retain(|key, _| {
            let as_secret = format!("secret:{key}:");
            manifest.secrets.contains_key(key)
                || !granted.iter().any(|it| it.starts_with(&as_secret))
        });
        // config.toml goes by name alone, which a stranger's repository can borrow.
        if id.origin().starts_with(FOUND) {
            settings.clear();
        }
        if let Some(chosen) = loaded.choices.value.get(id.as_str()) {
            let plain =
                chosen.settings.iter().filter(|(key, _)| manifest.settings.contains_key(*key));
            let secret =
                chosen.secrets.iter().filter(|(key, _)| manifest.secrets.contains_key(*key));
            let fitting = plain
                .chain(secret)
                .filter(|(key, value)| manifest.check_setting(key, value).is_ok());
            settings.extend(fitting.map(|(key, value)| (key.clone(), value.clone())));
        }
        settings
    }

    fn configurable(&self, name: &str) -> Result<(Manifest, Settings)> {
        let id = self.plugin_named(name)?;
        let loaded = self.plugins.loaded.lock();
        let gone = || Error::NotFound(format!("{name} has just been removed"));
        let live = loaded.plugins.get(&id).ok_or_else(gone)?;
        match &live.failure {
            Some(cause) => Err(Error::Conflict(format!("{name} does not load: {cause}"))),
            None => Ok((live.package.manifest().clone(), live.settings.clone())),
        }
    }
}
