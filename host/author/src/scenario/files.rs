//! Writes a scenario's files, and only in its own folders.

use std::fs;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::format::Files;
use crate::trial::Grounds;

pub fn write(grounds: &Grounds, files: &Files) -> Result<()> {
    for (name, text) in files {
        let path = without_dots(&grounds.workspace.join(name));
        // The link to the compile cache, or one that a tool has made, may lead outside.
        let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok());
        let existing = existing.and_then(|it| it.canonicalize().ok());
        ensure!(
            existing.is_some_and(|it| it.starts_with(&grounds.root)),
            "{name} lies outside the scenario's folders; use a path in the workspace, or one folder up"
        );
        let written = match path.parent() {
            Some(folder) if !name.ends_with('/') => {
                fs::create_dir_all(folder).and_then(|()| fs::write(&path, text))
            }
            _ => fs::create_dir_all(&path),
        };
        written.with_context(|| format!("cannot write {name}"))?;
    }
    Ok(())
}

fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            part => plain.push(part),
        }
    }
    plain
}
