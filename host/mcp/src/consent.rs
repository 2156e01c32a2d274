//! Which content of its `.mcp.json` the user has allowed each workspace. It is kept in Sideroom's
//! home, where no tool can write.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

pub struct Consent(PathBuf);

impl Consent {
    pub fn of(home: &Path, workspace: &Path) -> Self {
        let name = blake3::hash(workspace.as_os_str().as_bytes()).to_string();
        Self(home.join("mcp-consent").join(name))
    }

    pub fn covers(&self, digest: &str) -> bool {
        fs::read_to_string(&self.0).is_ok_and(|allowed| allowed == digest)
    }

    pub fn give(&self, digest: &str) -> io::Result<()> {
        self.0.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = fs::File::create(&self.0)?;
        file.write_all(digest.as_bytes())?;
        file.sync_all()
    }

    pub fn withdraw(&self) -> io::Result<()> {
        match fs::remove_file(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}
