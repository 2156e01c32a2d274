//! `plugin new` and `plugin types`: write a project that needs nothing of Sideroom's sources.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use sideroom_manifest::Manifest;
use sideroom_pack::{Engine, Script};
use sideroom_terminal::answer;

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
    if let Err(error) = fill(Path::new(name), name, language) {
        let _ = fs::remove_dir_all(name);
        bail!("cannot write the folder {name}: {error}");
    }
    let source = language.source();
    answer(&format!(
        "Made {name}/. Its code is in {source}. Next:\n  cd {name}\n  sideroom plugin test\n  sideroom plugin dev"
    ));
    Ok(())
}

fn fill(folder: &Path, name: &str, language: Language) -> Result<()> {
    files::write(folder, &files::project(name, language))?;
    let supplies = Script::at(folder)?.map(|script| files::supplies(script.engine));
    Ok(files::write(folder, &supplies.unwrap_or_default())?)
}

/// `plugin types`. Settings that the folder has already stay as they are.
pub fn write_types(language: Language) -> Result<()> {
    let engine = match language {
        Language::Rust => bail!("a Rust plugin has its SDK from `sideroom plugin new`"),
        Language::Python => Engine::Python,
        Language::Js | Language::Ts => Engine::JavaScript,
    };
    let (kept, new): (Vec<_>, _) =
        files::editor_settings(engine).into_iter().partition(|(path, _)| path.exists());
    files::write(Path::new("."), &[files::supplies(engine), new].concat())
        .context("cannot write in this folder")?;
    answer("Wrote the SDK to .build/sdk, for your editor.");
    for (path, text) in kept {
        answer(&format!("{} was there already. It needs these settings:\n{text}", path.display()));
    }
    Ok(())
}
