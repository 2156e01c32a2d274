//! `plugin new`: writes a project that needs nothing of Sideroom's sources.

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result, bail, ensure};
use sideroom_manifest::Manifest;
use sideroom_terminal::answer;

use crate::project::Project;
use crate::{Language, files};

/// Leaves room for the ending of the tool's name.
const LONGEST_NAME: usize = 58;

pub fn create(name: &str, language: Language) -> Result<()> {
    ensure!(
        Manifest::is_name(name) && name.len() <= LONGEST_NAME,
        "{name:?} cannot name a plugin: use up to {LONGEST_NAME} small letters, digits and hyphens, and start with a letter"
    );
    match fs::create_dir(name) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{name} exists already; choose another name, or move it away")
        }
        made => made.with_context(|| format!("cannot make the folder {name}"))?,
    }
    if let Err(error) = fill(&Project { folder: name.into() }, name, language) {
        let _ = fs::remove_dir_all(name);
        bail!("cannot write the folder {name}: {error}");
    }
    let source = language.source();
    answer(&format!(
        "Made {name}/. Its code is in {source}. Next:\n  cd {name}\n  sideroom plugin test\n  sideroom plugin dev"
    ));
    Ok(())
}

fn fill(project: &Project, name: &str, language: Language) -> Result<()> {
    files::write(&project.folder, &files::project(name, language))?;
    let (manifest, _) = project.manifest()?;
    Ok(files::write(&project.folder, &files::supplies(language, &manifest))?)
}
