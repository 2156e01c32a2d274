//! Plugins that lie in the workspace. The model can edit those, so a consent is for one digest, and
//! what runs is the store's copy: changing or deleting the file neither swaps nor stops it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use sideroom_api::{Error, Level, Result};
use sideroom_runtime::Manifest;
use sideroom_sources::Source;

use super::candidate::Candidate;
use super::consent::{Consent, Reason};
use super::document::Stamp;
use crate::Host;

const FOLDER: &str = ".sideroom/plugins";
/// Each is read at every start.
const MOST_FILES: usize = 16;

/// By their paths. A file is read again only once it has changed.
pub(super) type Findings = BTreeMap<PathBuf, (Stamp, Option<Found>)>;

#[derive(Clone)]
pub(super) struct Found {
    pub file: PathBuf,
    pub consent: Consent,
    pub manifest: Manifest,
    /// By the user of this process.
    pub is_declined: bool,
}

impl Host {
    /// The files whose digest is not the one that the user has allowed.
    pub(super) fn unallowed_in_workspace(&self) -> Vec<Found> {
        let Some(workspace) = self.plugins.workspace.get() else { return Vec::new() };
        let entries = workspace.join(FOLDER).read_dir().into_iter().flatten().flatten();
        let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
        files.retain(|file| file.extension().is_some_and(|it| it == "wasm"));
        files.sort();
        let found: Vec<_> = {
            let mut findings = self.plugins.findings.lock();
            let mut known = std::mem::take(&mut *findings);
            for (rank, file) in files.into_iter().enumerate().take(MOST_FILES + 1) {
                let Ok(stamp) = file.metadata().map(Stamp::from) else { continue };
                let unchanged = known.remove(&file).filter(|(earlier, _)| *earlier == stamp);
                let finding = unchanged.unwrap_or_else(|| (stamp, self.examine(&file, rank)));
                findings.insert(file, finding);
            }
            findings.values().filter_map(|(_, found)| found.clone()).collect()
        };
        let loaded = self.plugins.loaded.lock();
        let is_allowed = |Found { consent, .. }: &Found| {
            let record = loaded.record(&consent.plugin());
            record.is_some_and(|it| Some(&it.current.digest) == consent.digest.as_ref())
        };
        found.into_iter().filter(|it| !is_allowed(it)).collect()
    }

    pub(super) fn workspace_consents(&self) -> Vec<Consent> {
        self.unallowed_in_workspace().into_iter().map(|found| found.consent).collect()
    }

    pub(super) fn decline_found(&self, file: &Path) {
        if let Some((_, Some(found))) = self.plugins.findings.lock().get_mut(file) {
            found.is_declined = true;
        }
    }

    pub(super) async fn allow_found(&self, found: Found) -> Result<()> {
        let candidate = self.read_found(&found.file)?;
        if found.consent.digest.as_ref() != Some(&candidate.release.digest) {
            let file = found.file.display();
            return Err(Error::Conflict(format!(
                "{file} has changed since you were asked; look again"
            )));
        }
        self.commit(candidate).await.map(drop)
    }

    fn examine(&self, file: &Path, rank: usize) -> Option<Found> {
        let too_many = || {
            Error::TooMany(format!(
                "only the first {MOST_FILES} in {FOLDER} are read; install the others"
            ))
        };
        let read = if rank < MOST_FILES { self.read_found(file) } else { Err(too_many()) };
        let warn = |error: &Error| {
            self.tell(Level::Warning, &format!("A plugin in the workspace is left out: {error}"))
        };
        let candidate = read.inspect_err(warn).ok()?;
        let manifest = candidate.package.manifest().clone();
        let consent = Consent::about(&candidate, Reason::Workspace, manifest.requested_grants());
        Some(Found { file: file.into(), consent, manifest, is_declined: false })
    }

    fn read_found(&self, file: &Path) -> Result<Candidate> {
        let bytes = sideroom_sources::read(file, &self.config.limits)?;
        Candidate::new(bytes, &Source::Path(file.into()), self.plugins.workspace.get().cloned())
    }
}
