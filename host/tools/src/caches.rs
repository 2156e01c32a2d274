//! Where a workspace's commands keep what they fetch and build, and how that stays within its limit.

use std::fs::File;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use sideroom_confine::{Access, Protected, prune_caches};

const FOLDER: &str = "packages";
/// Its time is that of the last pruning, by any process.
const PRUNED: &str = "pruned";
/// Measuring the caches reads all of their folders.
const PRUNE_EVERY: Duration = Duration::from_secs(10 * 60);

/// One for each workspace, so that a build in one cannot plant code for a build in another.
pub fn lasting(access: &Access) -> PathBuf {
    let digest = blake3::hash(access.workspace().as_os_str().as_encoded_bytes()).to_hex();
    access.protected().home().join(FOLDER).join(&digest[..32])
}

/// Prunes the caches and the temporary folders in the background, unless that has been done lately.
pub fn prune_if_due(protected: &Arc<Protected>, most_bytes: u64) {
    static IS_PRUNING: AtomicBool = AtomicBool::new(false);
    let (protected, folder) = (protected.clone(), protected.home().join(FOLDER));
    let age = || folder.join(PRUNED).metadata().ok()?.modified().ok()?.elapsed().ok();
    if age().is_some_and(|age| age < PRUNE_EVERY) || IS_PRUNING.swap(true, Relaxed) {
        return;
    }
    // If the process ends first, the next one starts again.
    let _ = std::thread::Builder::new().spawn(move || {
        prune_caches(&folder, most_bytes);
        protected.prune_temporary_folders();
        let _ = File::create(folder.join(PRUNED))
            .and_then(|file| file.set_modified(std::time::SystemTime::now()));
        IS_PRUNING.store(false, Relaxed);
    });
}
