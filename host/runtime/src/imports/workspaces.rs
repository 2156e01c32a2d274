use std::path::Path;

use super::{Answer, State, as_text};
use crate::Permission;
use crate::bindings::host::workspaces::Host;

impl Host for State {
    fn resolve(&mut self, path: String) -> Answer<String> {
        self.require(Permission::Workspaces)?;
        as_text(self.agent()?.folders()?.resolve(Path::new(&path))?)
    }

    fn normalize(&mut self, path: String) -> Answer<String> {
        self.require(Permission::Workspaces)?;
        as_text(self.agent()?.folders()?.normalize(Path::new(&path))?)
    }
}
