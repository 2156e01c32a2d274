//! One spelling for each folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sideroom_api::{Error, Result, capability, expand_home};
use sideroom_tools::Toolbox;

pub struct Folders {
    pub(crate) toolbox: Arc<Toolbox>,
}

impl capability::Folders for Folders {
    fn resolve(&self, path: &Path) -> Result<PathBuf> {
        self.existing(path)
    }

    fn normalize(&self, path: &Path) -> Result<PathBuf> {
        normalize(path)
    }
}

impl Folders {
    /// The canonical path of an existing folder that tools may use.
    pub fn existing(&self, path: &Path) -> Result<PathBuf> {
        let shown = path.display();
        let folder = absolute(path)?.canonicalize().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Error::NotFound(format!("the folder {shown} does not exist")),
            _ => Error::Invalid(format!("cannot open the folder {shown}: {error}")),
        })?;
        if self.toolbox.is_protected(&folder) {
            return Err(Error::Denied(format!(
                "{shown} holds credentials or Sideroom's own data, which no tool may touch"
            )));
        }
        if !folder.is_dir() {
            return Err(Error::Invalid(format!("{shown} is a file; give its folder")));
        }
        if folder.to_str().is_none() {
            return Err(Error::Invalid(format!(
                "the name of {} is not UTF-8; rename it",
                folder.display()
            )));
        }
        Ok(folder)
    }
}

/// Makes a path canonical as far as it exists.
pub fn normalize(path: &Path) -> Result<PathBuf> {
    sideroom_tools::resolve(&absolute(path)?)
        .map_err(|error| Error::Invalid(format!("cannot use {}: {error}", path.display())))
}

fn absolute(path: &Path) -> Result<PathBuf> {
    Some(expand_home(path)).filter(|path| path.is_absolute()).ok_or_else(|| {
        Error::Invalid(format!(
            "\"{}\" is not an absolute path; start it with / or ~",
            path.display()
        ))
    })
}
