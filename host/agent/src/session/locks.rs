//! The files whose locks let one process at a time change a session.

use std::fs::{DirBuilder, File, TryLockError};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use sideroom_api::{Error, LockedFile, Result, SessionId};

pub struct SessionLocks(PathBuf);

impl SessionLocks {
    /// Makes their folder, and the home if there is none yet.
    pub fn in_home(home: &Path) -> Result<Self> {
        let folder = home.join("locks");
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
        made.map_err(|error| {
            Error::Other(format!(
                "cannot use {} ({error}); set SIDEROOM_HOME to a folder that you can write to",
                home.display()
            ))
        })?;
        Ok(Self(folder))
    }

    /// An ephemeral session needs no lock, as no other process can see it.
    pub fn lock(&self, id: &SessionId) -> Result<Option<LockedFile>> {
        if id.is_ephemeral() {
            return Ok(None);
        }
        let path = self.0.join(id.as_str());
        let failed = |error| {
            Error::Other(format!(
                "cannot lock {} ({error}); check its disk and its folder's permissions",
                path.display()
            ))
        };
        let file = File::create(&path).map_err(failed)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(LockedFile(file))),
            Err(TryLockError::Error(error)) => Err(failed(error)),
            Err(TryLockError::WouldBlock) => Err(Error::Conflict(format!(
                "session {id} is in use by another Sideroom process; wait for its turn to end, or stop it there"
            ))),
        }
    }

    pub fn remove(&self, deleted: &SessionId) {
        let _ = std::fs::remove_file(self.0.join(deleted.as_str()));
    }
}
