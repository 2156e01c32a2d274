//! One spelling for each folder.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use sideroom_api::{Error, Result, expand_home};

use crate::LocalAgent;

impl LocalAgent {
    pub(crate) fn existing_folder(&self, path: &Path) -> Result<PathBuf> {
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

/// Canonical as far as it exists.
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
