//! A plugin's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use sideroom_manifest::{Manifest, toml_text};

use crate::sources;

pub const MANIFEST: &str = "plugin.toml";
pub const COMPONENT: &str = "plugin.wasm";
pub const SCENARIOS: &str = "tests";

pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    /// None for a file, and for a folder with no manifest.
    pub fn at(folder: PathBuf) -> Option<Self> {
        folder.join(MANIFEST).is_file().then_some(Self { folder })
    }

    /// The one that the current folder lies in.
    pub fn here() -> Result<Self> {
        let start = Path::new(".").canonicalize().context("cannot find the current folder")?;
        start.ancestors().find_map(|folder| Self::at(folder.into())).ok_or_else(|| {
            anyhow!(
                "there is no {MANIFEST} in {} or above it; go to a plugin's folder, or make one with `sideroom plugin new NAME`",
                start.display()
            )
        })
    }

    pub fn component(&self) -> PathBuf {
        self.folder.join(COMPONENT)
    }

    /// With its text.
    pub fn manifest(&self) -> Result<(Manifest, String)> {
        let file = self.folder.join(MANIFEST);
        let text = read_text(&file)?;
        Ok((Manifest::parse(&text).map_err(|cause| mistake_in(&file, cause))?, text))
    }

    pub fn is_stale(&self) -> bool {
        let built = sources::modified(&self.component());
        built.is_none() || sources::last_change(&self.folder) > built
    }
}

pub fn read_text(file: &Path) -> Result<String> {
    let bytes = std::fs::read(file).with_context(|| format!("cannot read {}", file.display()))?;
    toml_text::decode(bytes).map_err(|cause| anyhow!("{} {cause}", file.display()))
}

pub fn mistake_in(file: &Path, cause: impl ToString) -> anyhow::Error {
    anyhow!(
        "{} has a mistake; correct it and try again\n{}",
        file.display(),
        cause.to_string().trim_end()
    )
}
