//! `{plugins}`: a folder that `files` can read, with a folder for each enabled plugin that ships files.

use std::path::{Component, Path};
use std::sync::Arc;

use sideroom_api::{Error, FileInfo, Located, Result};
use sideroom_manifest::SHIPPED_ALIAS;

use super::State;
use crate::ShippedFiles;

pub(super) enum Shipped {
    File(Arc<ShippedFiles>, String),
    Folder(Vec<FileInfo>),
    Nothing,
}

impl State {
    /// What is at a path in `{plugins}`. None for any other path.
    pub(super) async fn shipped(&mut self, path: &str) -> Result<Option<Shipped>> {
        let Ok(inside) = Path::new(path).strip_prefix(SHIPPED_ALIAS) else { return Ok(None) };
        let mut parts = Vec::new();
        for part in inside.components() {
            let Component::Normal(part) = part else {
                return Err(Error::Invalid(format!("write {path} without ..")));
            };
            parts.push(part.to_string_lossy().into_owned());
        }
        let located = Located { path: Path::new(path).components().collect(), from_root: None };
        let is_own = parts.first().is_some_and(|name| name == self.plugin().name());
        if !is_own && !self.profile.manifest.files.read.iter().any(|it| it.covers(&located)) {
            let fix = format!("\"{SHIPPED_ALIAS}/**\" under `read` in [files]");
            return Err(self.ungranted(&format!("read {path}"), &fix));
        }
        let mut shippers = self.runtime()?.plugin_set().enabled.clone();
        shippers.retain(|plugin| plugin.manifest().ships.paths().next().is_some());
        let Some((name, rest)) = parts.split_first() else {
            let names = shippers.iter().map(|plugin| info(plugin.id().name(), None));
            return Ok(Some(Shipped::folder(names.collect())));
        };
        Ok(Some(match shippers.iter().find(|plugin| plugin.id().name() == name) {
            Some(plugin) => Shipped::find(plugin.shipment.files().await?, rest.join("/")),
            None => Shipped::Nothing,
        }))
    }
}

impl Shipped {
    fn find(files: Arc<ShippedFiles>, path: String) -> Self {
        if files.contains_key(&path) {
            return Self::File(files, path);
        }
        let start = if path.is_empty() { path } else { path + "/" };
        let entries = files.iter().filter_map(|(path, content)| {
            let rest = path.strip_prefix(&start)?;
            let folder = rest.split_once('/').map(|(name, _)| info(name, None));
            Some(folder.unwrap_or_else(|| info(rest, Some(content.len()))))
        });
        let entries: Vec<_> = entries.collect();
        if entries.is_empty() { Self::Nothing } else { Self::folder(entries) }
    }

    fn folder(mut entries: Vec<FileInfo>) -> Self {
        entries.sort_by(|one, other| one.name.cmp(&other.name));
        entries.dedup();
        Self::Folder(entries)
    }

    pub fn read(self, path: &str) -> Result<Vec<u8>> {
        match self {
            Self::File(files, key) => Ok(files[&key].clone()),
            Self::Folder(_) => Err(Error::Invalid(format!("Cannot read {path}: it is a folder."))),
            Self::Nothing => Err(missing(path)),
        }
    }

    pub fn stat(self, path: &str) -> Option<FileInfo> {
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        match self {
            Self::File(files, key) => Some(info(&name, Some(files[&key].len()))),
            Self::Folder(_) => Some(info(&name, None)),
            Self::Nothing => None,
        }
    }

    pub fn list(self, path: &str) -> Result<Vec<FileInfo>> {
        match self {
            Self::File(..) => Err(Error::Invalid(format!("Cannot list {path}: it is a file."))),
            Self::Folder(entries) => Ok(entries),
            Self::Nothing => Err(missing(path)),
        }
    }
}

/// What has no size is a folder.
fn info(name: &str, bytes: Option<usize>) -> FileInfo {
    let (is_folder, bytes) = (bytes.is_none(), bytes.unwrap_or_default() as u64);
    FileInfo { name: name.into(), is_folder, bytes, modified: 0 }
}

fn missing(path: &str) -> Error {
    Error::NotFound(format!("No enabled plugin ships {path}."))
}
