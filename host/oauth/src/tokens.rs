//! An account's tokens, and the private file that holds them.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use oauth2::TokenResponse;
use oauth2::basic::BasicTokenResponse;
use serde::{Deserialize, Serialize};
use sideroom_api::{Error, LockedFile, Result};

/// A token is refreshed this long before it expires, or at half of a shorter life.
const MARGIN: Duration = Duration::from_secs(60);

#[derive(Serialize, Deserialize)]
pub struct Tokens {
    pub access: String,
    pub refresh: Option<String>,
    due_at: Option<SystemTime>,
}

impl Tokens {
    pub fn lasting(access: String) -> Result<Self> {
        if access.is_empty() || !access.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::Other("the token is empty, or cannot go into a header".into()));
        }
        Ok(Self { access, refresh: None, due_at: None })
    }

    /// The `earlier` refresh token stays if the server has sent no new one.
    pub fn issued(response: &BasicTokenResponse, earlier: Option<String>) -> Result<Self> {
        let refresh = response.refresh_token().map(|token| token.secret().clone());
        let due_at = |life: Duration| SystemTime::now().checked_add(life - MARGIN.min(life / 2));
        Ok(Self {
            refresh: refresh.filter(|token| !token.is_empty()).or(earlier),
            due_at: response.expires_in().and_then(due_at),
            ..Self::lasting(response.access_token().secret().clone())?
        })
    }

    pub fn is_due(&self) -> bool {
        self.due_at.is_some_and(|due| due <= SystemTime::now())
    }
}

#[derive(Serialize, Deserialize)]
struct Stored {
    issued_for: String,
    tokens: Tokens,
}

#[derive(Clone)]
pub struct TokenFile {
    pub path: PathBuf,
    /// Names the server, the client and the scopes, so that no token goes to another server.
    pub issued_for: String,
}

/// The right to change a token file, which one task of one process has at a time.
pub struct Locked<'a> {
    file: &'a TokenFile,
    _lock: LockedFile,
}

impl TokenFile {
    /// A damaged file is as good as none, since signing in again mends it.
    pub fn read(&self) -> Result<Option<Tokens>> {
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(|error| self.cannot("read", &error))?,
        };
        let stored = serde_json::from_slice::<Stored>(&bytes).ok();
        Ok(stored.filter(|it| it.issued_for == self.issued_for).map(|it| it.tokens))
    }

    pub async fn lock(&self) -> Result<Locked<'_>> {
        let path = self.path.with_extension("lock");
        let lock = move || {
            DirBuilder::new().recursive(true).mode(0o700).create(path.with_file_name(""))?;
            let file = File::create(path)?;
            file.lock().map(|()| LockedFile(file))
        };
        let locked = tokio::task::spawn_blocking(lock).await.unwrap_or_else(|bug| Err(bug.into()));
        Ok(Locked { file: self, _lock: locked.map_err(|error| self.cannot("lock", &error))? })
    }

    fn cannot(&self, verb: &str, error: &io::Error) -> Error {
        Error::Other(format!("cannot {verb} {}: {error}", self.path.display()))
    }
}

impl Locked<'_> {
    /// The file appears whole or not at all, and only its owner can read it.
    pub fn write(&self, tokens: Tokens) -> Result<()> {
        let TokenFile { path, issued_for } = self.file;
        let write = || {
            let mut options = OpenOptions::new();
            let mut draft =
                options.write(true).create(true).truncate(true).mode(0o600).open(self.draft())?;
            draft.write_all(&serde_json::to_vec(&Stored {
                issued_for: issued_for.clone(),
                tokens,
            })?)?;
            draft.sync_all()?;
            fs::rename(self.draft(), path)
        };
        write().map_err(|error| self.file.cannot("write", &error))
    }

    pub fn erase(&self) -> Result<()> {
        [&self.draft(), &self.file.path].into_iter().try_for_each(|path| {
            match fs::remove_file(path) {
                Err(error) if error.kind() != ErrorKind::NotFound => {
                    Err(self.file.cannot("erase", &error))
                }
                _ => Ok(()),
            }
        })
    }

    fn draft(&self) -> PathBuf {
        self.file.path.with_extension("draft")
    }
}
