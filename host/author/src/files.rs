//! What the binary carries for a plugin's folder: templates, SDKs and the WIT.

use std::path::{Path, PathBuf};

use cap_std::{ambient_authority, fs};
use include_dir::{Dir, include_dir};
use sideroom_pack::{Engine, JS_SDK, PYTHON_SDK};

use crate::Language;

static COMMON: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/common");
static RUST: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/rust");
static RUST_SDK: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/rust/src");
static RUST_VIEW: Dir = include_dir!("$CARGO_MANIFEST_DIR/../view/src");
static PYTHON: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/python/template");
static JS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/js/template");
static TS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../guests/sdk/js/template-ts");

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
        Language::Ts => (&TS, ".build/", Files::new()),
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

/// What editors need to know a script's types. Each build renews it.
pub fn supplies(engine: Engine) -> Files {
    let sdk = if engine == Engine::Python { &PYTHON_SDK } else { &JS_SDK };
    let for_editors =
        |(path, text): (PathBuf, String)| match path.extension().and_then(|it| it.to_str()) {
            // Its imports of the bindings, which only the engine has, are none of the author's business.
            Some("py") => (path, text + "# mypy: ignore-errors\n"),
            // These are the tools that build the engine, and a project's own list may include this one.
            Some("txt") => (path, String::new()),
            _ => (path, text),
        };
    copy(sdk, ".build/sdk/sideroom").into_iter().map(for_editors).chain(wit(".build/wit")).collect()
}

/// The file that leads an editor to those.
pub fn editor_settings(engine: Engine) -> Files {
    let (template, name) =
        if engine == Engine::Python { (&PYTHON, "pyproject.toml") } else { (&TS, "tsconfig.json") };
    copy(template, "").into_iter().filter(|(path, _)| path.ends_with(name)).collect()
}

pub fn remove_folder(folder: &Path, inner: &str) -> std::io::Result<()> {
    match fs::Dir::open_ambient_dir(folder, ambient_authority())?.remove_dir_all(inner) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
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

fn copy(from: &'static Dir, to: &str) -> Files {
    sideroom_pack::texts_in(from, to).into_iter().map(|(path, text)| (path, text.into())).collect()
}
