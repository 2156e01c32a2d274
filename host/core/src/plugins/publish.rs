use std::path::Path;

use sideroom_api::{Result, expand_home};
use sideroom_runtime::{Manifest, Package};
use sideroom_sources::About;

use super::candidate::unloadable;
use crate::Host;

impl Host {
    /// Checks a component or a folder's, and pushes it. Returns a source that is pinned to it.
    pub async fn publish_plugin(&self, from: &Path, target: &str) -> Result<String> {
        let bytes = sideroom_sources::read(&expand_home(from), &self.config.limits)?;
        let package = Package::new(bytes, &from.display().to_string()).map_err(unloadable)?;
        self.runtime.check_package(package.clone()).await.map_err(unloadable)?;
        let Manifest { name, version, description, .. } = package.manifest();
        let about = About { name, version, description };
        Ok(sideroom_sources::publish(target, package.bytes(), &about).await?.to_string())
    }
}
