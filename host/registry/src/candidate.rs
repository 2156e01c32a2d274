//! A plugin that has been fetched and read, but neither granted anything nor installed.

use std::path::PathBuf;

use sideroom_api::{Error, Result, now};
use sideroom_protocol::{Consent, ConsentReason, Grant};
use sideroom_runtime::{LoadError, Package, Permission};
use sideroom_sources::Source;

use crate::folder::{Index, Release};
use crate::pending::consent_for;

/// Starts the origin of a plugin that was found in a workspace.
pub const FOUND: &str = "workspace:";

#[derive(Clone)]
pub struct Candidate {
    pub package: Package,
    pub origin: String,
    pub release: Release,
    /// Where it was found, if the user did not name it.
    pub workspace: Option<PathBuf>,
}

impl Candidate {
    pub fn new(bytes: Vec<u8>, source: &Source, workspace: Option<PathBuf>) -> Result<Self> {
        let read = Package::new(bytes, &source.to_string()).map_err(unloadable)?;
        let manifest = read.manifest();
        let origin = source.origin(&manifest.version);
        // What the user has granted to a file by naming it does not pass to what turns up there.
        let origin = if workspace.is_some() { format!("{FOUND}{origin}") } else { origin };
        let release = Release {
            version: manifest.version.clone(),
            source: source.to_string(),
            digest: sideroom_sources::digest(read.bytes()),
            installed_at: now(),
            manifest: read.manifest_text().into(),
            guarded_tools: manifest.before_tool.clone(),
            guards_roots: manifest.grants(Permission::Roots),
        };
        Ok(Self { package: read.with_origin(&origin), origin, release, workspace })
    }

    pub fn name(&self) -> &str {
        &self.package.manifest().name
    }

    pub fn consent(&self, reason: ConsentReason, grants: Vec<Grant>) -> Consent {
        let digest = Some(self.release.digest.clone());
        consent_for(self.package.manifest(), &self.origin, digest, reason, grants)
    }

    /// Fails if another plugin has its name. Two of one name can be installed only for different workspaces.
    pub fn check_name(&self, index: &Index) -> Result<()> {
        let name = self.name();
        let mut others = index.iter().filter(|it| it.name == name && it.origin != self.origin);
        match others.find(|it| self.workspace.is_none() || it.runs_in(self.workspace.as_deref())) {
            Some(other) => Err(Error::Conflict(format!(
                "a plugin named {name} is installed from {}, and the one from {} would not be an update of it; run `sideroom plugin remove {name}` first",
                other.origin, self.origin
            ))),
            None => Ok(()),
        }
    }
}

pub fn unpackable(error: anyhow::Error) -> Error {
    error.downcast_ref().cloned().unwrap_or_else(|| Error::Invalid(format!("{error:#}")))
}

pub fn unloadable(error: LoadError) -> Error {
    Error::Invalid(error.to_string())
}
