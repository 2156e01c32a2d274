//! A package from npm. The user's own npm fetches it, with their registry and its integrity checks.

use std::fmt;
use std::io::ErrorKind;
use std::process::Stdio;

use sideroom_api::{Error, Result};
use tokio::process::Command;

use crate::Fetched;

pub const NPM: &str = "npm:";

/// No code of a package runs: not its scripts, nor those that git would run to prepare a dependency.
/// A shallow tree has all that the package needs beneath its own folder.
const INSTALL: [&str; 11] = [
    "install",
    "--ignore-scripts",
    "--git=false",
    "--install-strategy=shallow",
    "--legacy-peer-deps",
    "--omit=optional",
    "--no-bin-links",
    "--no-audit",
    "--no-fund",
    "--loglevel=error",
    "--prefix=.",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NpmPackage {
    pub name: String,
    /// A version, a range or a tag.
    wanted: Option<String>,
}

impl NpmPackage {
    /// npm would also take a path, a URL or an option here.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, wanted) = match text.rsplit_once('@').filter(|(name, _)| !name.is_empty()) {
            Some((name, wanted)) => (name, Some(wanted)),
            None => (text, None),
        };
        let is_word = |word: &str, marks: &str| {
            word.starts_with(|it: char| it.is_ascii_alphanumeric() || "^~".contains(it))
                && word.chars().all(|it| it.is_ascii_alphanumeric() || marks.contains(it))
                && !word.ends_with(".tgz")
        };
        let parts = match name.strip_prefix('@') {
            Some(scoped) => scoped.split_once('/').map(|(scope, rest)| vec![scope, rest])?,
            None => vec![name],
        };
        let is_sound = parts.iter().all(|it| is_word(it, "-_."))
            && wanted.is_none_or(|it| is_word(it, "-_.+^~"));
        is_sound.then(|| Self { name: name.into(), wanted: wanted.map(String::from) })
    }

    pub(crate) async fn fetch(&self) -> Result<Fetched> {
        let failed =
            |cause: &dyn fmt::Display| Error::Other(format!("cannot fetch {self}: {cause}"));
        let scratch = tempfile::tempdir().map_err(|it| failed(&it))?;
        let spec = format!("{}@{}", self.name, self.wanted.as_deref().unwrap_or("latest"));
        let mut npm = Command::new("npm");
        npm.args(INSTALL).arg(spec).current_dir(&scratch).stdin(Stdio::null()).kill_on_drop(true);
        let output = npm.output().await.map_err(|error| match error.kind() {
            ErrorKind::NotFound => {
                failed(&"npm was not found; install Node.js, which comes with it")
            }
            _ => failed(&error),
        })?;
        if !output.status.success() {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(failed(&said.lines().take(6).collect::<Vec<_>>().join("\n")));
        }
        Ok(Fetched::Local(scratch.path().join("node_modules").join(&self.name), Some(scratch)))
    }
}

impl fmt::Display for NpmPackage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{NPM}{}", self.name)?;
        self.wanted.iter().try_for_each(|wanted| write!(out, "@{wanted}"))
    }
}
