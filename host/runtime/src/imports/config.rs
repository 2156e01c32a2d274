use super::State;
use crate::bindings::host::config::Host;
use crate::bindings::host::types::Error;

impl Host for State {
    fn get(&mut self, key: String) -> Result<String, Error> {
        let undeclared = || Error::NotFound(format!("add [settings.{key}] to plugin.toml"));
        self.profile.settings.get(&key).map(ToString::to_string).ok_or_else(undeclared)
    }
}
