//! The files that an author writes by hand.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use sideroom_manifest::{Manifest, toml_text};

/// A plugin.toml, with its text.
pub fn read_manifest(file: &Path) -> Result<(Manifest, String)> {
    let text = read_text(file)?;
    Ok((Manifest::parse(&text).map_err(|cause| mistake_in(file, cause))?, text))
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
