//! `plugin new`: writes a project that needs nothing of Sideroom's sources.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use include_dir::{Dir, DirEntry, include_dir};
use sideroom_core::terminal::answer;
use sideroom_runtime::Manifest;

use crate::Language;

static COMMON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/common");
static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/rust");
static RUST_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../../guests/sdk/rust/src");
static RUST_VIEW: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../view/src");

/// Leaves room for the ending of the tool's name.
const LONGEST_NAME: usize = 58;

type Files = Vec<(PathBuf, String)>;

pub fn create(name: &str, language: Language) -> Result<()> {
    ensure!(
        Manifest::is_name(name) && name.len() <= LONGEST_NAME,
        "{name:?} cannot name a plugin: use up to {LONGEST_NAME} small letters, digits and hyphens, and start with a letter"
    );
    let (source, files) = project(name, language);
    match fs::create_dir(name) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            bail!("{name} exists already; choose another name, or move it away")
        }
        made => made.with_context(|| format!("cannot make the folder {name}"))?,
    }
    if let Err(error) = write(Path::new(name), &files) {
        let _ = fs::remove_dir_all(name);
        bail!("cannot write the folder {name}: {error}");
    }
    answer(&format!(
        "Made {name}/. Its code is in {source}. Next:\n  cd {name}\n  sideroom plugin test\n  sideroom plugin dev"
    ));
    Ok(())
}

/// The source file that the author edits, and all files.
fn project(name: &str, language: Language) -> (&'static str, Files) {
    let (source, template, mut files) = match language {
        Language::Rust => {
            let sdk = copy(&RUST_SDK, "sdk/src").into_iter();
            let sdk = sdk.map(|(path, text)| (path, text.replace("../../../wit", "../wit")));
            ("src/lib.rs", &RUST, sdk.chain(copy(&RUST_VIEW, "sdk/view/src")).collect::<Files>())
        }
    };
    let values =
        [("{{name}}", name), ("{{snake_name}}", &name.replace('-', "_")), ("{{source}}", source)];
    for (path, text) in copy(&COMMON, "").into_iter().chain(copy(template, "")) {
        // The ending keeps cargo and git from acting on a template.
        let path = if path.extension().is_some_and(|it| it == "in") {
            path.with_extension("")
        } else {
            path
        };
        files.push((path, values.iter().fold(text, |text, (key, value)| text.replace(key, value))));
    }
    files.extend(
        sideroom_wit::files().map(|(name, text)| (Path::new("wit").join(name), text.into())),
    );
    (source, files)
}

fn copy(from: &Dir, to: &str) -> Files {
    let files = from.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(folder) => copy(folder, to),
        DirEntry::File(file) => Vec::from_iter(
            file.contents_utf8().map(|text| (Path::new(to).join(file.path()), text.into())),
        ),
    });
    files.collect()
}

fn write(folder: &Path, files: &Files) -> std::io::Result<()> {
    for (path, text) in files {
        let path = folder.join(path);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, text)?;
    }
    Ok(())
}
