use sideroom_api::Error;

use super::{Answer, State};
use crate::bindings::host::config::Host;

impl Host for State {
    fn get(&mut self, key: String) -> Answer<String> {
        let undeclared = || Error::NotFound(format!("add [settings.{key}] to plugin.toml"));
        Ok(self.profile.settings.get(&key).ok_or_else(undeclared)?.to_string())
    }
}
