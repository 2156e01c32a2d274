//! One compile cache beside the binary, so that each test does not compile the guests again.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};

use crate::Process;

/// The plugins that this process has compiled. None stands for the bundled guests.
static COMPILED: LazyLock<Mutex<HashSet<Option<PathBuf>>>> = LazyLock::new(Mutex::default);

/// Links the compiled code of the bundled guests, and of `plugin`, into a home's cache.
pub(crate) fn seed(binary: &Path, plugin: Option<&Path>, home: &Path) {
    let shared = binary.with_file_name("test-home");
    let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
    if compiled.insert(plugin.map(Path::to_owned)) {
        // Other test processes share the folder.
        let lock = fs::File::create(shared.with_extension("lock")).unwrap();
        lock.lock().unwrap();
        // Only the cache is worth keeping: a database from another build may not open.
        for old in fs::read_dir(&shared).into_iter().flatten().flatten() {
            let _ = fs::remove_file(old.path());
        }
        let mut doctor = Command::new(binary);
        doctor.env_clear().env("SIDEROOM_HOME", &shared).arg("doctor");
        doctor.args(plugin.into_iter().flat_map(|path| [Path::new("--plugin"), path]));
        // A plugin that does not load is for its own test to report.
        Process::spawn(&mut doctor).wait();
    }
    let cache = home.join("cache");
    fs::create_dir_all(&cache).unwrap();
    for entry in fs::read_dir(shared.join("cache")).expect("doctor compiles the guests").flatten() {
        let link = cache.join(entry.file_name());
        if !link.is_symlink() && !link.exists() {
            symlink(entry.path(), link).unwrap();
        }
    }
}
