//! Plugins that lie in the workspace. The model can edit those, so a consent is for one digest, and
//! what runs is an installed copy: changing or deleting the file neither swaps nor stops it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use sideroom_api::{Error, Level, PluginId, Result};
use sideroom_protocol::{Consent, ConsentReason};
use sideroom_runtime::Manifest;
use sideroom_sources::Source;

use crate::candidate::{Candidate, unpackable};
use crate::document::Stamp;
use crate::loader::Loader;

const FOLDER: &str = ".sideroom/plugins";
/// How many files are looked at, since each is read at every start.
const MOST_FILES: usize = 16;

pub struct WorkspacePlugins {
    loader: Arc<Loader>,
    /// What each file held when it was last read. It is read again only once it has changed.
    findings: Mutex<BTreeMap<PathBuf, (Stamp, Option<Found>)>>,
}

#[derive(Clone)]
pub struct Found {
    pub file: PathBuf,
    pub consent: Consent,
    pub manifest: Manifest,
    /// Whether the user of this process has said no to it.
    pub is_declined: bool,
}

impl Found {
    fn id(&self) -> PluginId {
        PluginId::new(&self.consent.name, &self.consent.origin)
    }
}

impl WorkspacePlugins {
    pub fn new(loader: Arc<Loader>) -> Self {
        Self { loader, findings: Mutex::default() }
    }

    /// The files whose digest is not the one that the user has allowed.
    pub fn unallowed(&self) -> Vec<Found> {
        let Some(workspace) = &self.loader.workspace else { return Vec::new() };
        let entries = workspace.join(FOLDER).read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|it| it == "wasm"));
        files.sort();
        let found: Vec<_> = {
            let mut findings = self.findings.lock();
            let mut known = std::mem::take(&mut *findings);
            for (rank, file) in files.into_iter().enumerate().take(MOST_FILES + 1) {
                let Ok(stamp) = file.metadata().map(Stamp::from) else { continue };
                let unchanged = known.remove(&file).filter(|(earlier, _)| *earlier == stamp);
                let finding = unchanged.unwrap_or_else(|| (stamp, self.examine(&file, rank)));
                findings.insert(file, finding);
            }
            findings.values().filter_map(|(_, found)| found.clone()).collect()
        };
        let loaded = self.loader.loaded.lock();
        let is_allowed = |found: &Found| {
            let record = loaded.record(&found.id());
            record.is_some_and(|it| Some(&it.current.digest) == found.consent.digest.as_ref())
        };
        found.into_iter().filter(|it| !is_allowed(it)).collect()
    }

    pub fn consents(&self) -> Vec<Consent> {
        self.unallowed().into_iter().map(|found| found.consent).collect()
    }

    pub fn set_declined(&self, file: &Path, is_declined: bool) {
        if let Some((_, Some(found))) = self.findings.lock().get_mut(file) {
            found.is_declined = is_declined;
        }
    }

    /// The consent for a plugin's changed file, which waits again even if the user has declined it.
    pub fn ask_again(&self, plugin: &PluginId) -> Option<Consent> {
        let found = self.unallowed().into_iter().find(|it| it.id() == *plugin)?;
        self.set_declined(&found.file, false);
        self.loader.news.lists_changed();
        Some(found.consent)
    }

    /// Reads a file again, and fails unless it is still what its consent showed.
    pub fn read_as_shown(&self, found: &Found) -> Result<Candidate> {
        let candidate = self.read_found(&found.file)?;
        if found.consent.digest.as_ref() != Some(&candidate.release.digest) {
            let file = found.file.display();
            return Err(Error::Conflict(format!(
                "{file} has changed since you were asked; look again"
            )));
        }
        Ok(candidate)
    }

    fn examine(&self, file: &Path, rank: usize) -> Option<Found> {
        let too_many = || {
            Error::TooMany(format!(
                "only the first {MOST_FILES} in {FOLDER} are read; install the others"
            ))
        };
        let read = if rank < MOST_FILES { self.read_found(file) } else { Err(too_many()) };
        let warn = |error: &Error| {
            self.loader
                .news
                .tell(Level::Warning, &format!("A plugin in the workspace is left out: {error}"))
        };
        let candidate = read.inspect_err(warn).ok()?;
        let manifest = candidate.package.manifest().clone();
        let consent = candidate.consent(ConsentReason::Workspace, manifest.requested_grants());
        Some(Found { file: file.into(), consent, manifest, is_declined: false })
    }

    fn read_found(&self, file: &Path) -> Result<Candidate> {
        let bytes = sideroom_sources::read(file, &self.loader.limits)?;
        let packed = sideroom_pack::of_component(bytes, &file.display().to_string());
        Candidate::new(
            packed.map_err(unpackable)?.bytes,
            &Source::Path(file.into()),
            self.loader.workspace.clone(),
        )
    }
}
