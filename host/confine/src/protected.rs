//! Paths that no tool may read or write, even inside a root.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::packages::UserSettings;
use crate::paths::resolve_or_keep;

/// Relative to the user's home folder.
const CREDENTIALS: &[&str] = &[
    ".aws",
    ".azure",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".config/gcloud",
    ".config/gh",
    ".config/git/credentials",
    ".docker/config.json",
    ".gem/credentials",
    ".git-credentials",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".netrc",
    ".npmrc",
    ".password-store",
    ".pgpass",
    ".pypirc",
    ".ssh",
    ".terraform.d/credentials.tfrc.json",
    ".vault-token",
    "Library/Keychains",
];

/// Sideroom's home, and the usual credential folders and files.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Protected {
    home: PathBuf,
    credentials: BTreeSet<PathBuf>,
    user_settings: UserSettings,
}

impl Protected {
    /// `home` is Sideroom's. It need not exist yet.
    pub fn new(home: &Path) -> Self {
        let user_home = std::env::home_dir();
        let settings = user_home.as_deref().map(UserSettings::in_home).unwrap_or_default();
        Self::with(home, user_home.as_deref(), settings.moved_by_environment())
    }

    /// Like [`Protected::new`], with the credentials of `user_home` in place of `$HOME`'s.
    pub fn with_user_home(home: &Path, user_home: Option<&Path>) -> Self {
        Self::with(home, user_home, user_home.map(UserSettings::in_home).unwrap_or_default())
    }

    fn with(home: &Path, user_home: Option<&Path>, user_settings: UserSettings) -> Self {
        let usual = user_home
            .into_iter()
            .flat_map(|folder| CREDENTIALS.iter().map(|name| folder.join(name)));
        let credentials =
            usual.chain(user_settings.private_files()).map(|path| resolve_or_keep(&path)).collect();
        Self { home: resolve_or_keep(home), credentials, user_settings }
    }

    /// `path` is canonical.
    pub fn contains(&self, path: &Path) -> bool {
        self.paths().any(|protected| path.starts_with(protected)) || shows_process_memory(path)
    }

    /// False if nothing beneath a canonical folder is protected, so that a walk need not ask.
    pub fn overlaps(&self, folder: &Path) -> bool {
        let mut tops = self.paths().map(PathBuf::as_path).chain([Path::new("/proc")]);
        tops.any(|top| top.starts_with(folder) || folder.starts_with(top))
    }

    /// Sideroom's.
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub(crate) fn user_settings(&self) -> &UserSettings {
        &self.user_settings
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        std::iter::once(&self.home).chain(&self.credentials)
    }
}

/// File tools run in the host, whose own `/proc` entry holds its keys.
fn shows_process_memory(path: &Path) -> bool {
    let entry = path.strip_prefix("/proc").ok().and_then(|rest| rest.iter().next()?.to_str());
    entry.is_some_and(|name| {
        matches!(name, "self" | "thread-self" | "kcore") || name.parse::<u32>().is_ok()
    })
}
