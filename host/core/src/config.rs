//! Sideroom's home folder and its config.toml. A workspace has no settings of its own, so opening
//! one grants it nothing.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::Deserialize;
use sideroom_api::{Approval, CommandSettings, Limits, Mode, expand_home};
use sideroom_manifest::toml_text;
use sideroom_models::{Models, ProviderConfig};
use sideroom_runtime::Runtime;
use sideroom_tools::{Backend, ConfinementOptions};

use crate::permissions::check_prefix;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub model: Option<String>,
    #[serde(deserialize_with = "effort")]
    pub effort: Option<String>,
    pub sandbox: Mode,
    pub approval: Approval,
    pub confinement: Option<Backend>,
    #[serde(deserialize_with = "commands")]
    pub commands: CommandSettings,
    pub providers: BTreeMap<String, ProviderConfig>,
    pub limits: Limits,
    /// The settings of plugins, by their names.
    pub plugins: BTreeMap<String, sideroom_runtime::SettingValues>,
}

fn effort<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    let effort = String::deserialize(from)?;
    sideroom_models::check_effort(&effort).map_err(serde::de::Error::custom)?;
    Ok(Some(effort))
}

fn commands<'de, D: serde::Deserializer<'de>>(from: D) -> Result<CommandSettings, D::Error> {
    let settings = CommandSettings::deserialize(from)?;
    let checked = settings.unconfined.iter().try_for_each(|prefix| check_prefix(prefix));
    checked
        .map(|()| settings)
        .map_err(|why| serde::de::Error::custom(format!("in `unconfined`, {why}")))
}

pub fn home() -> Result<PathBuf> {
    let home = match std::env::var_os("SIDEROOM_HOME").filter(|home| !home.is_empty()) {
        Some(home) => expand_home(Path::new(&home)),
        None => std::env::home_dir()
            .context("you have no home folder; set SIDEROOM_HOME")?
            .join(".sideroom"),
    };
    Ok(std::path::absolute(home)?)
}

impl Config {
    pub fn file(home: &Path) -> PathBuf {
        home.join("config.toml")
    }

    pub fn load(home: &Path) -> Result<Self> {
        let file = Self::file(home);
        let shown = file.display();
        let text = match std::fs::read(&file) {
            Ok(bytes) => toml_text::decode(bytes).map_err(|cause| anyhow!("{shown} {cause}"))?,
            Err(error)
                if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) =>
            {
                return Ok(Self::default());
            }
            Err(error) => bail!("cannot read {shown}: {error}"),
        };
        toml_text::parse(&text)
            .map_err(|error| anyhow!("{shown} has a mistake; correct it and try again\n{error}"))
    }

    /// The variables that hold the providers' keys.
    pub fn secret_env(&self) -> Vec<String> {
        Models::new(self.providers.clone()).secret_env()
    }

    pub fn confinement(&self) -> ConfinementOptions {
        let (secret_env, settings) = (self.secret_env(), self.commands.clone());
        ConfinementOptions { secret_env, backend: self.confinement, settings }
    }

    /// A table for a plugin that is not loaded is no mistake, as `--plugin` may load it another time.
    /// But one whose name is nearly that of a loaded plugin gets a warning.
    pub(crate) fn misspelled_plugins(&self, runtime: &Runtime) -> Vec<String> {
        let plugins = runtime.plugins();
        let loaded: Vec<_> = plugins.iter().map(|status| status.id.name()).collect();
        let warning = |name: &String| {
            let unconfigured = loaded.iter().copied().filter(|it| !self.plugins.contains_key(*it));
            let meant = toml_text::misspelling_of(name, unconfigured)?;
            Some(format!(
                "[plugins.{name}] in config.toml has no effect, as no plugin has that name; the nearest is `{meant}`"
            ))
        };
        self.plugins
            .keys()
            .filter(|name| !loaded.contains(&name.as_str()))
            .filter_map(warning)
            .collect()
    }
}
