use std::path::{Path, PathBuf};

use super::State;
use crate::Permission;
use crate::bindings::host::types::Error;
use crate::bindings::host::workspaces::Host;

impl Host for State {
    fn resolve(&mut self, path: String) -> Result<String, Error> {
        self.require(Permission::Workspaces)?;
        as_text(self.agent()?.resolve_folder(Path::new(&path))?)
    }

    fn normalize(&mut self, path: String) -> Result<String, Error> {
        self.require(Permission::Workspaces)?;
        as_text(self.agent()?.normalize_folder(Path::new(&path))?)
    }
}

fn as_text(path: PathBuf) -> Result<String, Error> {
    path.into_os_string()
        .into_string()
        .map_err(|path| Error::Invalid(format!("{} is not UTF-8; rename it", path.display())))
}
