//! Makes a plugin's one file from what a user names: a script, its folder, or a component.

mod disk;
pub mod embed;
mod engines;
mod foreign;
mod script;
pub mod shipping;
mod written;

use std::path::{Path, PathBuf};

use anyhow::Result;
use sideroom_api::Limits;
use sideroom_runtime::Runtime;

pub use self::engines::{JS_SDK, PYTHON_SDK, engines, texts_in};
pub use self::script::{Engine, Script};
pub use self::written::{mistake_in, read_manifest, read_text};

pub const MANIFEST: &str = "plugin.toml";
/// Where a Python project's requirements are installed.
pub const PYTHON_PACKAGES: &str = ".build/packages";

/// A component with a manifest.
pub struct Packed {
    pub bytes: Vec<u8>,
    /// What it has that cannot work here.
    pub warnings: Vec<String>,
    /// The files of a script that went into it.
    pub sources: Vec<PathBuf>,
}

/// Reads a file or a folder. A script's top level runs, with no grants. `origin` names it in errors.
pub async fn read(path: &Path, origin: &str, runtime: &Runtime, limits: &Limits) -> Result<Packed> {
    match Script::at(path)? {
        Some(script) => script.pack(origin, runtime, limits).await,
        None => of_component(sideroom_sources::read(path, limits)?, origin),
    }
}

/// One that was not made for Sideroom gets a manifest, with a name from `origin`.
pub fn of_component(bytes: Vec<u8>, origin: &str) -> Result<Packed> {
    match sideroom_runtime::is_foreign(&bytes) {
        true => foreign::with_tools(bytes, origin),
        false => Ok(Packed { bytes, warnings: Vec::new(), sources: Vec::new() }),
    }
}

/// A plugin's name from a file's or a package's, as `my-guard` from `My Guard.ts`.
fn name_from(text: &str) -> String {
    let text = text.to_ascii_lowercase();
    let words = text.split(|it: char| !it.is_ascii_alphanumeric()).filter(|it| !it.is_empty());
    let mut name = words.collect::<Vec<_>>().join("-");
    if !name.starts_with(|it: char| it.is_ascii_lowercase()) {
        name = format!("plugin-{name}");
    }
    name.truncate(64);
    name.trim_end_matches('-').into()
}
