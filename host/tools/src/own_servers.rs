//! The ports on which Sideroom serves, in any process that shares its home. No command may reach them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use sideroom_api::LockedFile;

const FOLDER: &str = "servers";

/// A port counts for as long as its file is locked.
pub fn announce(home: &Path, port: u16) -> io::Result<LockedFile> {
    let folder = home.join(FOLDER);
    fs::create_dir_all(&folder)?;
    let file = File::create(folder.join(port.to_string()))?;
    file.lock()?;
    Ok(LockedFile(file))
}

pub fn ports(home: &Path) -> BTreeSet<u16> {
    let entries = home.join(FOLDER).read_dir().into_iter().flatten().flatten();
    let is_locked = |file: File| file.try_lock_shared().map(|()| LockedFile(file)).is_err();
    let served = entries.filter(|entry| File::open(entry.path()).is_ok_and(is_locked));
    served.filter_map(|entry| entry.file_name().to_str()?.parse().ok()).collect()
}
