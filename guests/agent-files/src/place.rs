//! A path, with whose it is. That decides how far its links and imports may lead.

use std::path::Path;

use sideroom_sdk::{Failure, Result, files, read_text, workspaces};

#[derive(Clone, PartialEq, Eq)]
pub enum Owner {
    /// A repository, which may be anyone's. Its files reach nothing outside this canonical folder.
    Project(String),
    User,
    /// The plugin of this name, which ships the file.
    Plugin(String),
}

#[derive(Clone)]
pub struct Place {
    pub path: String,
    pub owner: Owner,
}

impl Place {
    pub fn in_project(folder: &str) -> Self {
        Self { path: folder.into(), owner: Owner::Project(folder.into()) }
    }

    pub fn of_user(path: &str) -> Self {
        Self { path: path.into(), owner: Owner::User }
    }

    pub fn join(&self, name: &str) -> Self {
        self.with_path(format!("{}/{name}", self.path.trim_end_matches('/')))
    }

    pub fn with_path(&self, path: String) -> Self {
        Self { path, owner: self.owner.clone() }
    }

    /// Whether it is in `{sideroom}` or `{plugins}`, which no tool can read.
    pub fn is_aliased(&self) -> bool {
        self.path.starts_with('{')
    }

    /// Where it leads. Fails if its owner's files may not lead there.
    pub fn real(&self) -> Result<String> {
        if self.is_aliased() {
            return Ok(self.path.clone());
        }
        let real = workspaces::normalize(&self.path)?;
        match &self.owner {
            Owner::Project(top) if !Path::new(&real).starts_with(top) => {
                let why = format!("it leads outside {top}, which a repository's file may not");
                Err(Failure::new(403, "denied", why))
            }
            _ => Ok(real),
        }
    }

    /// None if there is no such file.
    pub fn text(&self) -> Result<Option<String>> {
        let is_missing = || matches!(files::stat(&self.path), Ok(None));
        let text = self.real().and_then(|_| read_text(&self.path));
        text.or_else(|failure| if is_missing() { Ok(None) } else { Err(failure) })
    }
}
