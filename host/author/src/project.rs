//! A plugin's folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use sideroom_pack::{MANIFEST, Script};

use crate::sources;

pub const COMPONENT: &str = "plugin.wasm";
pub const SCENARIOS: &str = "tests";

pub struct Project {
    pub folder: PathBuf,
}

impl Project {
    /// One that a compiler builds. None for a file, a script's folder and a folder with no manifest.
    pub fn compiled_at(folder: PathBuf) -> Option<Self> {
        let is_compiled =
            folder.join(MANIFEST).is_file() && matches!(Script::at(&folder), Ok(None));
        is_compiled.then_some(Self { folder })
    }

    /// The one that the current folder lies in.
    pub fn here() -> Result<Self> {
        let start = Path::new(".").canonicalize().context("cannot find the current folder")?;
        let signs = [MANIFEST, "plugin.ts", "plugin.js", "plugin.py"];
        let is_project = |folder: &&Path| signs.iter().any(|name| folder.join(name).is_file());
        let as_package = || Script::at(&start).ok().flatten().map(|_| &*start);
        let folder = start.ancestors().find(is_project).or_else(as_package).ok_or_else(|| {
            anyhow!(
                "there is no {MANIFEST} or script in {} or above it; go to a plugin's folder, or make one with `sideroom plugin new NAME`",
                start.display()
            )
        })?;
        Ok(Self { folder: folder.into() })
    }

    pub fn component(&self) -> PathBuf {
        self.folder.join(COMPONENT)
    }

    pub fn is_stale(&self) -> bool {
        let built = sources::modified(&self.component());
        built.is_none() || sources::last_change(&self.folder) > built
    }
}
