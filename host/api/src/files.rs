//! Files, as plugins use them. See wit/files.wit.

use std::path::{Path, PathBuf};

/// Where a path leads.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Located {
    /// Canonical as far as it exists.
    pub path: PathBuf,
    /// The same path from the deepest of the session's roots that it lies in.
    pub from_root: Option<PathBuf>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileInfo {
    pub name: String,
    pub is_folder: bool,
    pub bytes: u64,
    /// Nanoseconds since the Unix epoch.
    pub modified: u64,
}

/// Stands for Sideroom's home at the start of a plugin's path.
pub const HOME_ALIAS: &str = "{sideroom}";

/// Replaces a leading `~`, as a shell would have.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), std::env::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => path.into(),
    }
}
