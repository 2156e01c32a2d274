//! Where a workspace's commands keep the packages that they fetch.

use sideroom_confine::{Access, Caches};

/// One for each workspace, so that a build in one cannot plant code for a build in another.
pub fn lasting(access: &Access) -> Caches {
    let digest = blake3::hash(access.workspace().as_os_str().as_encoded_bytes()).to_hex();
    Caches::Lasting(access.protected().home().join("packages").join(&digest[..32]))
}
