//! Finds the module that a specifier means: in the library, among the script's files, or in its packages.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use oxc_resolver::{FileMetadata, FileSystem, ResolveError, ResolveOptions, ResolverGeneric};
use serde::Deserialize;

use crate::bindings::host::script;

/// These start the full name of a module.
pub const PLUGIN: &str = "/plugin/";
pub const LIBRARY: &str = "/library/";
pub const SDK: &str = "/library/sdk/";

const ABSENT: &str = "/library/engine/absent.js";

#[derive(Clone, Copy, PartialEq, serde::Serialize, Deserialize)]
pub enum Way {
    Import,
    Require,
}

/// Packages that the library stands in for, each with its path there.
#[derive(Default, Deserialize)]
struct StandIns {
    provided: HashMap<String, String>,
    /// Used only if the script does not have the package itself.
    fallback: HashMap<String, String>,
}

static STAND_INS: LazyLock<StandIns> = LazyLock::new(|| {
    let listed = script::read_library("pi/modules.json").unwrap_or_default();
    serde_json::from_slice(&listed).expect("the library lists its packages")
});

static IMPORTER: LazyLock<ResolverGeneric<Files>> = LazyLock::new(|| resolver("import"));
static REQUIRER: LazyLock<ResolverGeneric<Files>> = LazyLock::new(|| resolver("require"));

fn resolver(condition: &str) -> ResolverGeneric<Files> {
    let list = |words: &str| words.split(' ').map(String::from).collect();
    let options = ResolveOptions {
        builtin_modules: true,
        condition_names: list(&format!("{condition} node")),
        extensions: list(".ts .js .mts .mjs .cts .cjs .json"),
        extension_alias: vec![(".js".into(), list(".js .ts")), (".mjs".into(), list(".mjs .mts"))],
        main_fields: list("main module"),
        symlinks: false,
        ..ResolveOptions::default()
    };
    ResolverGeneric::new_with_file_system(Files, options)
}

/// The error gives the cause and the fix.
pub fn resolve(from: &str, specifier: &str, way: Way) -> Result<String, String> {
    let folder = from.rsplit_once('/').map_or("", |(folder, _)| folder);
    let specifier = specifier.strip_prefix("file://").unwrap_or(specifier);
    if from.starts_with(LIBRARY) && specifier.starts_with('/') {
        return Ok(specifier.into());
    }
    if from.starts_with(LIBRARY) && specifier.starts_with('.') {
        return Ok(joined(folder, specifier));
    }
    if specifier == "sideroom" {
        return Ok(format!("{SDK}index.js"));
    }
    if let Some(name) = specifier.strip_prefix("node:") {
        return Ok(of_node(name));
    }
    let is_package = !specifier.starts_with(['.', '/']);
    if let Some(path) = is_package.then(|| STAND_INS.provided.get(specifier)).flatten() {
        return Ok(in_library(path));
    }
    let resolver = if way == Way::Import { &IMPORTER } else { &REQUIRER };
    match resolver.resolve(folder, specifier) {
        Ok(found) => Ok(found.path().to_string_lossy().into()),
        Err(ResolveError::Builtin { resolved, .. }) => Ok(of_node(resolved.trim_start_matches("node:"))),
        Err(error) => STAND_INS.fallback.get(specifier).map(|path| in_library(path)).ok_or_else(|| {
            let advice = match error {
                ResolveError::NotFound(_) if is_package => {
                    "add it to the package.json beside the script, and run `npm install` there".into()
                }
                ResolveError::NotFound(_) | ResolveError::ExtensionAlias(..) => {
                    "it must be in the script's folder, and not be hidden. For a file that is not code, give Sideroom the folder".into()
                }
                other => other.to_string(),
            };
            format!("{} imports {specifier:?}, which is not found; {advice}", shown(from))
        }),
    }
}

/// A module's name as its author knows it.
pub fn shown(name: &str) -> &str {
    name.strip_prefix(PLUGIN).unwrap_or(name)
}

fn in_library(path: &str) -> String {
    format!("{LIBRARY}{}", path.trim_start_matches(LIBRARY))
}

fn of_node(name: &str) -> String {
    let path = format!("node/{name}.js");
    if script::read_library(&path).is_some() { in_library(&path) } else { ABSENT.into() }
}

fn joined(folder: &str, relative: &str) -> String {
    let mut parts: Vec<_> = folder.split('/').collect();
    for part in relative.split('/').filter(|part| *part != ".") {
        if part == ".." { parts.truncate(parts.len().saturating_sub(1)) } else { parts.push(part) }
    }
    parts.join("/")
}

struct Files;

fn own_path(path: &Path) -> Option<&str> {
    path.strip_prefix(PLUGIN).ok()?.to_str()
}

impl FileSystem for Files {
    fn new() -> Self {
        Self
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        own_path(path).and_then(script::read).ok_or(ErrorKind::NotFound.into())
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_folder = own_path(path).and_then(script::is_folder).ok_or(ErrorKind::NotFound)?;
        Ok(FileMetadata::new(!is_folder, is_folder, false))
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.metadata(path)
    }

    fn read_link(&self, _: &Path) -> Result<PathBuf, ResolveError> {
        Err(io::Error::from(ErrorKind::InvalidInput).into())
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }
}
