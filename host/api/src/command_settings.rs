//! The `[commands]` table of config.toml.

use std::num::NonZeroU16;
use std::path::{Path, PathBuf};

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::{Rule, expand_home};

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CommandSettings {
    /// Reached without asking.
    #[serde(deserialize_with = "hosts")]
    pub hosts: Vec<Rule>,
    /// The user's own servers on loopback.
    pub ports: Vec<NonZeroU16>,
    /// Variables that commands get, though they look like secrets.
    pub pass_env: Vec<String>,
    #[serde(deserialize_with = "absolute_paths")]
    pub readable: Vec<PathBuf>,
    #[serde(deserialize_with = "absolute_paths")]
    pub writable: Vec<PathBuf>,
    /// The starts of the commands that run with no sandbox, and without asking.
    pub unconfined: Vec<String>,
    /// More protected paths. A relative one is in each root.
    #[serde(deserialize_with = "paths")]
    pub hidden: Vec<PathBuf>,
}

impl CommandSettings {
    pub fn rules(&self) -> Vec<Rule> {
        let ports = self.ports.iter().map(|port| Rule::Port { port: port.get() });
        let readable = self.readable.iter().map(|path| Rule::Read { path: path.clone() });
        let access = crate::ExtraAccess::Unconfined;
        let unconfined =
            self.unconfined.iter().map(|it| Rule::Command { prefix: it.clone(), access });
        self.hosts.iter().cloned().chain(ports).chain(readable).chain(unconfined).collect()
    }
}

fn hosts<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Rule>, D::Error> {
    let hosts = Vec::<String>::deserialize(from)?;
    hosts.iter().map(|host| Rule::for_host(host).map_err(D::Error::custom)).collect()
}

fn paths<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    let path = |text: String| match text.trim() {
        // A pattern would be taken for a name, and so match nothing.
        text if text.is_empty() || text.contains(['*', '?', '$']) => {
            Err(D::Error::custom(format!(
                "{text:?} is not a plain path; name each file or folder, with ~ for your home folder"
            )))
        }
        text => Ok(expand_home(Path::new(text)).components().collect()),
    };
    Vec::deserialize(from)?.into_iter().map(path).collect()
}

fn absolute_paths<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<PathBuf>, D::Error> {
    let paths = paths(from)?;
    match paths.iter().find(|path| path.is_relative()) {
        Some(path) => {
            Err(D::Error::custom(format!("{path:?} is not an absolute path; start it with / or ~")))
        }
        None => Ok(paths),
    }
}
