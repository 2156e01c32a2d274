//! Finds a script, and packs it: its files and its manifest, in a component that has no code.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use serde_json::{Map, Value, json};
use sideroom_api::Limits;
use sideroom_manifest::{Manifest, ScriptClaim, toml_text};
use sideroom_runtime::{Described, Draft, FILE_SECTION, Runtime, SCRIPT_SECTION, ScriptFolder};
use sideroom_sources::BUILT;

use crate::disk::Disk;
use crate::{MANIFEST, Packed, embed, name_from, read_manifest, shipping};

const PACKAGE: &str = "package.json";
const LARGEST_PACKAGE_FILE: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Engine {
    JavaScript,
    Python,
}

pub struct Script {
    /// Canonical.
    pub folder: PathBuf,
    pub engine: Engine,
    entry: String,
    /// The user has named the folder, and not only a file in it.
    pub is_whole_folder: bool,
}

impl Engine {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::JavaScript => "javascript",
            Self::Python => "python",
        }
    }

    pub(crate) fn of(file: &str) -> Option<Self> {
        match file.rsplit_once('.')?.1 {
            "ts" | "mts" | "cts" | "js" | "mjs" | "cjs" => Some(Self::JavaScript),
            "py" => Some(Self::Python),
            _ => (file == PACKAGE).then_some(Self::JavaScript),
        }
    }
}

impl Script {
    /// None if the path leads to no script: to a component, to a compiled plugin's folder, or nowhere.
    pub fn at(path: &Path) -> Result<Option<Self>> {
        let Ok(path) = path.canonicalize() else { return Ok(None) };
        let (folder, entry, is_whole_folder) = match path.is_dir() {
            true => (&*path, entry_of(&path)?, true),
            false => {
                (path.parent().unwrap_or(&path), path.file_name().and_then(|it| it.to_str()), false)
            }
        };
        let script = |entry: &str| {
            Some(Self {
                folder: folder.into(),
                engine: Engine::of(entry)?,
                entry: entry.into(),
                is_whole_folder,
            })
        };
        Ok(entry.and_then(script))
    }

    pub(crate) async fn pack(
        &self,
        origin: &str,
        runtime: &Runtime,
        limits: &Limits,
    ) -> Result<Packed> {
        let written = self.written_manifest()?;
        let keys = written
            .as_ref()
            .map(|(_, text)| toml_text::parse::<Value>(text).map_err(|it| anyhow!(it)));
        let keys = keys.transpose()?;
        let claim = ScriptClaim { engine: self.engine.name().into(), entry: self.entry.clone() };
        let disk =
            Arc::new(Disk::new(self.folder.clone(), self.is_whole_folder || written.is_some()));
        let draft = Draft {
            claim: &claim,
            folder: disk.clone(),
            written: keys.as_ref().map(Value::to_string),
            origin,
        };
        let Described { manifest, warnings, files } = runtime.describe_script(draft).await?;

        let wrong = |cause: String| {
            anyhow!("cannot load the plugin {origin}: what it declares is wrong: {cause}")
        };
        let mut found: Map<String, Value> =
            serde_json::from_str(&manifest).map_err(|it| wrong(it.to_string()))?;
        // TOML has no null. A tool with one in its schema is described by its code instead.
        if let Some(Value::Object(tools)) = found.get_mut("tool") {
            tools.retain(|_, tool| toml::to_string(tool).is_ok());
        }
        match &keys {
            Some(keys) => found.retain(|key, _| key == "tool" && keys.get(key).is_none()),
            None => found = self.about(&disk).into_iter().chain(found).collect(),
        }
        found.insert("script".into(), json!(claim));
        let added = toml::to_string(&found).map_err(|it| wrong(it.to_string()))?;
        let text = written.map_or(added.clone(), |(_, text)| format!("{text}\n{added}"));
        let manifest = Manifest::parse(&text).map_err(wrong)?;

        if manifest.ships.paths().next().is_some() && !self.is_whole_folder && keys.is_none() {
            return Err(wrong(
                "a lone file ships nothing; put it in a folder, and name that".into(),
            ));
        }
        let shipped = shipping::gather(&self.folder, &manifest, limits.component_bytes)?;
        let bytes = embed::with_manifest(
            &embed::empty(),
            &text,
            [(SCRIPT_SECTION, &files), (FILE_SECTION, &shipped)],
        )?;
        let sources =
            files.keys().chain(shipped.keys()).map(|path| self.folder.join(path)).collect();
        Ok(Packed { bytes, warnings, sources })
    }

    /// A plugin.toml goes with its folder, and with the `plugin.*` in it.
    fn written_manifest(&self) -> Result<Option<(Manifest, String)>> {
        let is_its_own = self.is_whole_folder || self.entry.starts_with("plugin.");
        let file = Some(self.folder.join(MANIFEST)).filter(|file| is_its_own && file.is_file());
        file.map(|file| read_manifest(&file)).transpose()
    }

    /// The name, version and description of a script that declares none.
    fn about(&self, disk: &Disk) -> Map<String, Value> {
        let package =
            self.is_whole_folder.then(|| disk.read(PACKAGE, LARGEST_PACKAGE_FILE)).flatten();
        let package =
            package.as_deref().map(|it| it.strip_prefix("\u{feff}".as_bytes()).unwrap_or(it));
        let package: Value =
            package.and_then(|it| serde_json::from_slice(it).ok()).unwrap_or_default();
        let stem = self.entry.rsplit_once('.').map_or(&*self.entry, |(stem, _)| stem);
        let folder = self.folder.file_name().unwrap_or_default().to_string_lossy();
        let is_generic = self.is_whole_folder || matches!(stem, "plugin" | "index");
        let unscoped = package["name"].as_str().and_then(|name| name.rsplit('/').next());
        let fields = [
            ("name", name_from(unscoped.unwrap_or(if is_generic { &folder } else { stem }))),
            ("version", package["version"].as_str().unwrap_or("0").into()),
            ("description", package["description"].as_str().unwrap_or_default().into()),
        ];
        fields.into_iter().map(|(key, value)| (key.into(), value.into())).collect()
    }
}

/// With a package.json as the entry, the engine finds the code.
fn entry_of(folder: &Path) -> Result<Option<&'static str>> {
    let has = |name: &&str| folder.join(name).is_file();
    if has(&"Cargo.toml") && has(&MANIFEST) {
        return Ok(None);
    }
    match ["plugin.ts", "plugin.js", "plugin.py"].into_iter().filter(has).collect::<Vec<_>>()[..] {
        [entry] => Ok(Some(entry)),
        [one, other, ..] => bail!(
            "{} has both {one} and {other}; keep the one that is the plugin",
            folder.display()
        ),
        [] if has(&BUILT) && has(&MANIFEST) => Ok(None),
        [] => Ok([PACKAGE, "index.ts", "index.js"].into_iter().find(has)),
    }
}
