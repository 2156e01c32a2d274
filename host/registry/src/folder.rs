//! The `plugins` folder of Sideroom's home. A change takes effect by one rename of the index, so
//! one that fails or is interrupted changes nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sideroom_api::{Error, PluginId, Result, Timestamp};
use sideroom_runtime::SettingValues;

use crate::document::{Document, cannot, replace};

/// The installed plugins, in the order of first installation, which decides who keeps a name in a clash.
pub type Index = Vec<Record>;

/// What the user has chosen for each plugin, by its identity.
pub type Choices = BTreeMap<String, Chosen>;

#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub origin: String,
    /// For one that was found in a workspace: it is loaded only there.
    pub workspace: Option<PathBuf>,
    /// All that the user has ever allowed this identity.
    pub granted: BTreeSet<String>,
    pub current: Release,
    pub previous: Option<Release>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    /// Where it was fetched from, with its tag or its pin.
    pub source: String,
    pub digest: String,
    /// Tells a mended copy from the damaged one, so that running processes load it again.
    pub installed_at: Timestamp,
    /// A copy of its manifest, so that starting reads no component.
    pub manifest: String,
    /// What it guards, which must be known even if its manifest no longer reads.
    pub guarded_tools: Vec<String>,
    pub guards_roots: bool,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Chosen {
    pub settings: SettingValues,
    /// Kept apart, so that an update cannot read one by declaring a setting of that name.
    pub secrets: SettingValues,
}

impl Record {
    pub fn id(&self) -> PluginId {
        PluginId::new(&self.name, &self.origin)
    }

    pub fn runs_in(&self, workspace: Option<&Path>) -> bool {
        self.workspace.is_none() || self.workspace.as_deref() == workspace
    }
}

#[derive(Clone)]
pub struct PluginFolder(PathBuf);

/// The folder, while no other process or task can change it.
pub struct Locked(PluginFolder);

impl PluginFolder {
    pub fn in_home(home: &Path) -> Self {
        Self(home.join("plugins"))
    }

    pub fn index_file(&self) -> PathBuf {
        self.0.join("installed.json")
    }

    pub fn choices_file(&self) -> PathBuf {
        self.0.join("settings.json")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    /// Reads a release's component, and checks its digest. The error gives the cause and the fix.
    pub fn component(&self, release: &Release) -> Result<Vec<u8>, String> {
        let path = self.component_file(&release.digest);
        let cause = match fs::read(&path) {
            Ok(bytes) if sideroom_sources::digest(&bytes) == release.digest => return Ok(bytes),
            Ok(_) => "it is not the file that was installed".into(),
            Err(error) => error.to_string(),
        };
        Err(format!(
            "cannot use {}: {cause}; install it again from {}",
            path.display(),
            release.source
        ))
    }

    pub async fn change<T: Send + 'static>(
        &self,
        change: impl FnOnce(&Locked) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let folder = self.clone();
        let locked = move || {
            make_folder(&folder.components())?;
            let path = folder.0.join("lock");
            let lock = File::create(&path).and_then(|file| file.lock().map(|()| file));
            let _lock = lock.map_err(|error| cannot("lock", &path, error))?;
            change(&Locked(folder))
        };
        tokio::task::spawn_blocking(locked).await.map_err(|bug| Error::Other(bug.to_string()))?
    }

    fn components(&self) -> PathBuf {
        self.0.join("components")
    }

    fn component_file(&self, digest: &str) -> PathBuf {
        self.components().join(format!("{}.wasm", digest.replace(':', "-")))
    }
}

impl Locked {
    pub fn add_component(&self, digest: &str, bytes: &[u8]) -> Result<()> {
        replace(&self.0.component_file(digest), bytes)
    }

    /// Changes the index. Afterwards it deletes the files that no release needs, an interrupted install's too.
    pub fn edit_index<T>(&self, edit: impl FnOnce(&mut Index) -> Result<T>) -> Result<T> {
        let (index, returned) = edit_file(self.0.index_file(), edit)?;
        let releases = index.iter().flat_map(|it| it.previous.iter().chain([&it.current]));
        let needed: BTreeSet<_> = releases.map(|it| self.0.component_file(&it.digest)).collect();
        for file in self.0.components().read_dir().into_iter().flatten().flatten() {
            if !needed.contains(&file.path()) {
                // The next change tries again.
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(returned)
    }

    pub fn edit_choices(&self, edit: impl FnOnce(&mut Choices)) -> Result<()> {
        let edit = |choices: &mut Choices| {
            edit(choices);
            Ok(())
        };
        edit_file(self.0.choices_file(), edit).map(drop)
    }
}

fn edit_file<D: Default + Serialize + serde::de::DeserializeOwned, T>(
    path: PathBuf,
    edit: impl FnOnce(&mut D) -> Result<T>,
) -> Result<(D, T)> {
    let mut value = Document::read(path.clone())?;
    let returned = edit(&mut value)?;
    let json = serde_json::to_vec_pretty(&value).map_err(|it| cannot("write", &path, it.into()))?;
    replace(&path, &json)?;
    Ok((value, returned))
}

pub fn make_folder(folder: &Path) -> Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(folder);
    made.map_err(|error| cannot("make", folder, error))
}
