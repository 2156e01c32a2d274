//! What the binary carries for a plugin's folder: templates, SDKs and the WIT.

use std::path::{Path, PathBuf};

use cap_std::{ambient_authority, fs};
use include_dir::{Dir, DirEntry, include_dir};
use sideroom_manifest::Manifest;

use crate::Language;

static COMMON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/common");
static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/rust");
static RUST_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/rust/src");
static RUST_VIEW: Dir = include_dir!("$CARGO_MANIFEST_DIR/../view/src");
static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/python/template");
static PYTHON_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/python/sideroom");
static JS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/js/template");
static JS_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/js/sideroom");

/// Each with its path from the plugin's folder.
pub type Files = Vec<(PathBuf, String)>;

/// A new project, which is the author's from then on.
pub fn project(name: &str, language: Language) -> Files {
    let (template, base, mut files) = match language {
        Language::Rust => {
            let sdk = copy(&RUST_SDK, "sdk/src").into_iter();
            let sdk = sdk.map(|(path, text)| (path, text.replace("\"wit\"", "\"../wit\"")));
            (&RUST, "", sdk.chain(copy(&RUST_VIEW, "sdk/view/src")).chain(wit("wit")).collect())
        }
        Language::Python => (&PYTHON, ".build/", Files::new()),
        Language::Js => (&JS, ".build/", Files::new()),
    };
    let values = [
        ("{{name}}", name),
        ("{{snake_name}}", &name.replace('-', "_")),
        ("{{source}}", language.source()),
        ("{{base}}", base),
    ];
    for (path, text) in [copy(&COMMON, ""), copy(template, "")].concat() {
        // The ending keeps cargo and git from acting on a template.
        let is_disguised = path.extension().is_some_and(|it| it == "in");
        let path = if is_disguised { path.with_extension("") } else { path };
        files.push((path, values.iter().fold(text, |text, (key, value)| text.replace(key, value))));
    }
    files
}

/// What each build renews: the SDK, and a world that exports what the manifest claims.
pub fn supplies(language: Language, manifest: &Manifest) -> Files {
    let sdk = match language {
        Language::Rust => return Files::new(),
        Language::Python => &PYTHON_SDK,
        Language::Js => &JS_SDK,
    };
    let exports: String =
        manifest.claimed_exports().map(|it| format!("    export {it};\n")).collect();
    let world = format!("world guest {{\n    include imports;\n{exports}}}\n");
    let world = vec![(".build/wit/guest.wit".into(), world)];
    [copy(sdk, ".build/sdk/sideroom"), wit(".build/wit"), world].concat()
}

/// No link leads a write out of the folder, which the model may have edited.
pub fn write(folder: &Path, files: &Files) -> std::io::Result<()> {
    let folder = fs::Dir::open_ambient_dir(folder, ambient_authority())?;
    for (path, text) in files {
        if folder.read(path).is_ok_and(|found| found == text.as_bytes()) {
            continue;
        }
        path.parent().map_or(Ok(()), |parent| folder.create_dir_all(parent))?;
        let _ = folder.remove_file(path);
        folder.write(path, text)?;
    }
    Ok(())
}

fn wit(to: &str) -> Files {
    sideroom_wit::files().map(|(name, text)| (Path::new(to).join(name), text.into())).collect()
}

/// Without what is not text, such as Python's caches.
fn copy(from: &Dir, to: &str) -> Files {
    let files = from.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(folder) => copy(folder, to),
        DirEntry::File(file) => {
            let text = file.contents_utf8();
            Vec::from_iter(text.map(|text| (Path::new(to).join(file.path()), text.into())))
        }
    });
    files.collect()
}
