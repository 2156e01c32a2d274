//! What is kept from tools: Sideroom's home, the user's credentials, and most hidden entries of theirs.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;
use sideroom_api::Root;

use crate::home::{self, UserHome};
use crate::paths::{links_and_target, resolve_or_keep};
use crate::temporary::{self, Temporary};
use crate::visibility::{Mark, Visibility};

/// A change to the home folder itself is seen at once, and one deeper down this soon.
const SCAN_LASTS: Duration = Duration::from_secs(1);

/// Make one for the process.
#[derive(Debug)]
pub struct Protected {
    home: PathBuf,
    user_home: Option<PathBuf>,
    /// Sideroom's home and the credentials.
    fixed: Visibility,
    /// The user's own additions. A relative one is in each root.
    hidden: Vec<PathBuf>,
    scan: Mutex<Option<Scan>>,
    temporary_parents: OnceLock<Vec<PathBuf>>,
}

#[derive(Debug)]
struct Scan {
    at: Instant,
    modified: Option<SystemTime>,
    found: Arc<UserHome>,
}

impl Protected {
    /// `home` is Sideroom's. It need not exist yet.
    pub fn new(home: &Path) -> Self {
        Self::with_user_home(home, std::env::home_dir().as_deref())
    }

    /// Like [`Protected::new`], with `user_home` in place of `$HOME`.
    pub fn with_user_home(home: &Path, user_home: Option<&Path>) -> Self {
        let (home, user_home) = (resolve_or_keep(home), user_home.map(resolve_or_keep));
        let mut fixed = Visibility::default();
        let credentials = user_home.iter().flat_map(|folder| home::credentials(folder));
        credentials.chain([home.clone()]).for_each(|path| fixed.set(path, Mark::Protected));
        let (hidden, scan, temporary_parents) = Default::default();
        Self { home, user_home, fixed, hidden, scan, temporary_parents }
    }

    /// Protects these too. A relative path is in each root.
    pub fn and(self, hidden: Vec<PathBuf>) -> Self {
        Self { hidden, ..self }
    }

    /// Whether a canonical path stays shut even if it is made a root.
    pub fn contains(&self, path: &Path) -> bool {
        self.fixed.bars(path)
    }

    /// Sideroom's.
    pub fn home(&self) -> &Path {
        &self.home
    }

    pub(crate) fn user_home(&self) -> Option<&Path> {
        self.user_home.as_deref()
    }

    /// The folders that can hold the sessions' temporary folders, the best first.
    pub(crate) fn temporary_parents(&self) -> &[PathBuf] {
        self.temporary_parents.get_or_init(|| temporary::parents(|it| !self.contains(it)))
    }

    /// Removes the temporary folders that have not been used for long, or have outlived their process.
    pub fn prune_temporary_folders(&self) {
        self.temporary_parents().iter().for_each(|parent| temporary::prune(parent));
    }

    /// Removes a session's temporary folder, wherever it is.
    pub fn remove_temporary_folder(&self, session: &str) {
        for (parent, is_fleeting) in
            self.temporary_parents().iter().flat_map(|it| [(it, false), (it, true)])
        {
            self.temporary_in(parent, session, is_fleeting).remove();
        }
    }

    pub(crate) fn temporary_in(&self, parent: &Path, name: &str, is_fleeting: bool) -> Temporary {
        let name = [self.home.as_os_str().as_encoded_bytes(), name.as_bytes()].concat();
        Temporary::named(parent, &name, is_fleeting)
    }

    pub(crate) fn scan(&self) -> Arc<UserHome> {
        let Some(home) = &self.user_home else {
            return Arc::new(UserHome { visibility: self.fixed.clone(), ..UserHome::default() });
        };
        let modified = home.metadata().and_then(|folder| folder.modified()).ok();
        let mut kept = self.scan.lock();
        let fresh =
            kept.take().filter(|it| it.modified == modified && it.at.elapsed() < SCAN_LASTS);
        let scan = fresh.unwrap_or_else(|| Scan {
            at: Instant::now(),
            modified,
            found: UserHome::scan(home, &self.fixed).into(),
        });
        kept.insert(scan).found.clone()
    }

    /// What a call with these roots sees, where the user has allowed the `readable` paths.
    pub(crate) fn visibility(
        &self,
        user: &UserHome,
        roots: &[Root],
        readable: &[PathBuf],
    ) -> Visibility {
        let mut visibility = user.visibility.clone();
        for Root { path: root, .. } in roots {
            match self.user_home.as_ref().filter(|home| home.starts_with(root)) {
                Some(home) => {
                    visibility.retain(|path, _| !home::is_harmless_shell_file(home, path))
                }
                None if visibility.mark(root) == Mark::Protected => {}
                None => {
                    visibility.retain(|path, mark| mark != Mark::Hidden || !path.starts_with(root));
                    visibility.set(root, Mark::Open);
                }
            }
        }
        for path in readable.iter().flat_map(|path| links_and_target(path)) {
            if !path.starts_with(&self.home) {
                visibility.set(path, Mark::Open);
            }
        }
        let in_roots =
            self.hidden.iter().flat_map(|it| roots.iter().map(move |root| root.path.join(it)));
        for path in in_roots.filter_map(|path| path.canonicalize().ok()) {
            visibility.retain(|inside, _| !inside.starts_with(&path));
            visibility.set(path, Mark::Protected);
        }
        visibility
    }
}
